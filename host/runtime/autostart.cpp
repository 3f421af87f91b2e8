#include "plugboard/runtime/autostart.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace plugboard::runtime {

void Autostart::start_all(const Result<Scan>& found, const Starter& start) {
  std::vector<dialects::Manifest> chosen;
  if (found) std::ranges::copy_if(found->plugins, std::back_inserter(chosen), &dialects::Manifest::autostart);
  for (const dialects::Manifest& plugin : chosen) starts_[plugin.id] = {plugin.short_id};
  awaits_scan_ = false;
  for (const dialects::Manifest& plugin : chosen) {
    start(plugin, while_alive(weak_from_this(), [id = plugin.id](Autostart& self, std::optional<Failure> failure) {
            self.end(id, std::move(failure));
          }));
  }
  release_waiting();
}

const Autostart::Start* Autostart::find(std::string_view plugin_id) const {
  for (const auto& [id, start] : starts_) {
    if (id == plugin_id || (!plugin_id.empty() && start.short_id == plugin_id)) return &start;
  }
  return nullptr;
}

bool Autostart::is_pending(std::string_view plugin_id) const {
  const Start* const start = find(plugin_id);
  return awaits_scan_ || (start && !start->has_ended);
}

void Autostart::when_settled(std::string plugin_id, std::function<void()> then) {
  waiting_.emplace_back(std::move(plugin_id), std::move(then));
}

std::optional<Failure> Autostart::failure_of(std::string_view plugin_id) const {
  const Start* const start = find(plugin_id);
  return start ? start->failure : std::nullopt;
}

void Autostart::end(const std::string& plugin_id, std::optional<Failure> failure) {
  if (failure && failure->code != failure_codes::kStopping && log_) {
    log_({LogLevel::error, "autostart_failed",
          fmt::format("plugin {} did not start with the host: {}", wire::quote(plugin_id), failure->message)});
  }
  Start& start = starts_.at(plugin_id);
  start.has_ended = true;
  start.failure = std::move(failure);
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
