#include "plugboard/gateway/watches.hpp"

#include "plugboard/wire/json_writer.hpp"

namespace plugboard::gateway {

Watches::Watch Watches::add(const std::string& uri) {
  if (Watch known = watches_[uri].lock()) return known;
  // A deleter lasts as long as any weak pointer does, so this one lets go of `self` as it runs.
  auto unsubscribe = [self = shared_from_this(), uri](void* /*watches*/) mutable {
    std::exchange(self, nullptr)->remove(uri);
  };
  const Watch watch(this, std::move(unsubscribe));
  watches_[uri] = watch;
  tell_server(mcp::kSubscribe, uri);
  return watch;
}

void Watches::remove(const std::string& uri) {
  watches_.erase(uri);
  tell_server(mcp::kUnsubscribe, uri);
}

void Watches::move_to(const std::shared_ptr<runtime::Instance>& instance, bool is_modern) {
  instance_ = instance;
  is_modern_ = is_modern;
  // A process that has been replaced is stopped only when no call is open.
  if (listening_) std::exchange(listening_, nullptr)->cancel();
  for (const auto& [uri, watch] : watches_) tell_server(mcp::kSubscribe, uri);
}

std::shared_ptr<runtime::Instance> Watches::running_instance() const {
  const auto instance = instance_.lock();
  return instance && instance->state() == runtime::State::running ? instance : nullptr;
}

void Watches::tell_server(std::string_view legacy_method, const std::string& uri) {
  if (is_modern_) return timer_.start(Duration::zero(), [this] { listen(); });
  if (const auto instance = running_instance()) {
    instance->invoke(legacy_method, wire::ObjectWriter().string("uri", uri).finish(),
                     while_alive(weak_from_this(), &Watches::report));
  }
}

void Watches::renew_later() {
  if (listening_) timer_.start(std::chrono::seconds(1), [this] { listen(); });
}

// The new request goes before the old one ends, so that no change is missed.
void Watches::listen() {
  const std::shared_ptr<CallHandle> old = std::exchange(listening_, nullptr);
  if (const auto instance = running_instance(); instance && is_modern_ && !watches_.empty()) {
    wire::ArrayWriter uris;
    for (const auto& [uri, watch] : watches_) uris.string(uri);
    const std::string filter = wire::ObjectWriter().json("resourceSubscriptions", uris.finish()).finish();
    listening_ = std::make_shared<CallHandle>();
    // It is meant to stay open, so each deadline is put off.
    listening_->on_timeout = [] { return std::optional<Duration>(std::chrono::hours(24)); };
    instance->call_method(mcp::kListen, wire::ObjectWriter().json("notifications", filter).finish(), listening_,
                          while_alive(weak_from_this(), [](Watches& self, const Result<Reply>& reply) {
                            if (reply || reply.failure().kind == FailureKind::busy) return self.renew_later();
                            self.report(reply);
                          }));
  }
  if (old) old->cancel();
}

void Watches::report(const Result<Reply>& reply) const {
  if (reply || (reply.failure().rpc.empty() && reply.failure().kind != FailureKind::busy)) return;
  context_->warn(reply.failure().message + "; changes of its resources may go unnoticed");
}

}  // namespace plugboard::gateway
