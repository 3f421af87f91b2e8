#pragma once

#include <memory>
#include <utility>

#include "plugboard/http/exchange.hpp"
#include "plugboard/http/side_work.hpp"
#include "plugboard/rpc/memory_failures.hpp"

namespace plugboard::http {

// Gives `then` the request and what `read` makes of it, which may point into it. For a large body, `read` runs on the
// side thread and `then` on a later turn of the loop.
template <typename Read, typename Then>
void read_request(EventLoop& loop, Request&& request, const std::shared_ptr<Responder>& responder, Read read,
                  Then then) {
  if (request.body.size() < process::kLargeMessageBytes) return then(request, responder, read(request));
  const auto kept = std::make_shared<const Request>(std::move(request));
  process::Claim memory(process::MemoryBudget::of(loop), kept->body.size());
  const auto refuse = [responder](Outcome outcome) {
    responder->respond(error_response(rpc::allocation_failed_for("the request").with(outcome)));
  };
  const auto go_on = [kept, responder, refuse, then = std::move(then)](auto&& reading) {
    try {
      then(*kept, responder, std::forward<decltype(reading)>(reading));
    } catch (const std::bad_alloc&) {
      refuse(Outcome::outcome_unknown);
    }
  };
  run_on_side_thread(
      loop, std::move(memory), [kept, read = std::move(read)] { return read(*kept); }, go_on,
      [refuse](const std::exception_ptr& /*no_memory*/) { refuse(Outcome::not_started); });
}

}  // namespace plugboard::http
