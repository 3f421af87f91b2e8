#include "plugboard/runtime/autostart.hpp"

#include <fmt/core.h>

namespace plugboard::runtime {

void Autostart::start_all(const Chosen& chosen, const Starter& start) {
  for (const auto& [id, plugin] : chosen) starting_.insert(id);
  awaits_scan_ = false;
  for (const auto& [id, plugin] : chosen) {
    const DoneHandler done = while_alive(
        weak_from_this(), [id](Autostart& self, std::optional<Failure> failure) { self.end(id, std::move(failure)); });
    if (plugin) {
      start(*plugin, done);
    } else {
      done(plugin.failure());
    }
  }
  release_waiting();
}

bool Autostart::is_pending(std::string_view plugin_id) const { return awaits_scan_ || starting_.contains(plugin_id); }

void Autostart::when_settled(std::string plugin_id, std::function<void()> then) {
  waiting_.emplace_back(std::move(plugin_id), std::move(then));
}

std::optional<Failure> Autostart::failure_of(std::string_view plugin_id) const {
  const auto found = failures_.find(plugin_id);
  return found == failures_.end() ? std::nullopt : std::optional(found->second);
}

void Autostart::give_up() {
  awaits_scan_ = false;
  starting_.clear();
  release_waiting();
}

void Autostart::end(const std::string& plugin_id, std::optional<Failure> failure) {
  if (failure && failure->code != failure_codes::kStopping) {
    log_({LogLevel::error, "autostart_failed",
          fmt::format("plugin {} did not start with the host: {}", wire::quote(plugin_id), failure->message),
          plugin_id});
  }
  starting_.erase(plugin_id);
  if (failure) failures_[plugin_id] = std::move(*failure);
  release_waiting();
}

void Autostart::release_waiting() {
  for (auto& [plugin_id, then] : std::exchange(waiting_, {})) {
    if (is_pending(plugin_id)) {
      when_settled(std::move(plugin_id), std::move(then));
    } else {
      then();
    }
  }
}

}  // namespace plugboard::runtime
