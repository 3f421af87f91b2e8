#pragma once

#include <boost/asio/associated_cancellation_slot.hpp>
#include <boost/asio/associated_executor.hpp>
#include <boost/asio/async_result.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>

#include "plugboard/rpc/waiting.hpp"

namespace plugboard {

// `wait_for` as an Asio operation, for any completion token such as `use_awaitable`. Asio's cancellation cancels it.
// It must be started, and cancelled, on the loop's thread.
template <typename Value, typename Begin, typename Token>
auto async_call(EventLoop& loop, Begin begin, Token&& token) {
  namespace asio = boost::asio;
  const auto initiate = [&loop](auto given, Begin start) {
    const auto handler = std::make_shared<decltype(given)>(std::move(given));
    auto slot = asio::get_associated_cancellation_slot(*handler);
    const auto cancel = begin_cancellable<Value>(loop, start, [&loop, handler, slot](ResultOf<Value> result) {
      asio::post(asio::get_associated_executor(*handler, loop.get_executor()),
                 [handler, slot = slot, result = std::move(result)]() mutable {
                   if (slot.is_connected()) slot.clear();
                   std::move (*handler)(std::move(result));
                 });
    });
    if (slot.is_connected()) slot.assign([cancel](asio::cancellation_type /*type*/) { cancel(); });
  };
  return asio::async_initiate<Token, void(ResultOf<Value>)>(initiate, token, std::move(begin));
}

}  // namespace plugboard
