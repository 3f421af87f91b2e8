#include "plugboard/gateway/watches.hpp"

#include <fmt/core.h>

#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::gateway {

Watches::Watch Watches::add(const std::string& uri) {
  Entry& entry = entries_[uri];
  if (!entry.watch.expired()) return entry.watch.lock();
  const Watch watch(nullptr,
                    [end = while_alive(weak_from_this(), &Watches::unsubscribe), uri](void* /*nothing*/) { end(uri); });
  entry.watch = watch;
  subscribe(uri, entry);
  return watch;
}

void Watches::move_to(const std::shared_ptr<runtime::Instance>& instance, bool is_modern) {
  instance_ = instance;
  is_modern_ = is_modern;
  for (auto& [uri, entry] : entries_) subscribe(uri, entry);
}

std::shared_ptr<runtime::Instance> Watches::running_instance() const {
  const auto instance = instance_.lock();
  return instance && instance->state() == runtime::State::running ? instance : nullptr;
}

void Watches::subscribe(const std::string& uri, Entry& entry) {
  // A process that has been replaced is stopped only when no call is open.
  if (entry.listening) std::exchange(entry.listening, nullptr)->cancel();
  const auto instance = running_instance();
  if (!instance) return;
  const auto report = [context = context_, uri](const Result<Reply>& reply) {
    if (reply || (reply.failure().rpc.empty() && reply.failure().kind != FailureKind::busy)) return;
    context->warn(fmt::format("{}; changes of {} will go unnoticed", reply.failure().message, wire::quote(uri)));
  };
  if (!is_modern_) return instance->invoke(mcp::kSubscribe, wire::ObjectWriter().string("uri", uri).finish(), report);
  entry.listening = std::make_shared<CallHandle>();
  entry.listening->on_timeout = [] { return std::optional<Duration>(std::chrono::hours(24)); };
  const std::string params =
      fmt::format(R"({{"notifications":{{"resourceSubscriptions":[{}]}}}})", wire::json_string(uri));
  instance->call_method(mcp::kListen, params, entry.listening, report);
}

void Watches::unsubscribe(const std::string& uri) {
  const auto entry = entries_.extract(uri);
  if (entry.mapped().listening) return entry.mapped().listening->cancel();
  if (const auto instance = running_instance())
    instance->invoke(mcp::kUnsubscribe, wire::ObjectWriter().string("uri", uri).finish(), ignore_reply);
}

}  // namespace plugboard::gateway
