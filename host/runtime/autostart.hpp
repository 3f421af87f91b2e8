#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "plugboard/runtime/host.hpp"

namespace plugboard::runtime {

// Which plugins are being started with the host, and who waits for them.
class Autostart : public std::enable_shared_from_this<Autostart> {
 public:
  using Starter = std::function<void(const dialects::Manifest&, const DoneHandler&)>;

  explicit Autostart(Log log) : log_(std::move(log)) {}

  // Until `start_all`, any plugin may turn out to be one.
  void expect_scan() { awaits_scan_ = true; }
  // By plugin id. One that could not be found fails at once.
  using Chosen = std::map<std::string, Result<dialects::Manifest>>;
  void start_all(const Chosen& chosen, const Starter& start);

  [[nodiscard]] bool is_pending(std::string_view plugin_id) const;
  // For one that is pending.
  void when_settled(std::string plugin_id, std::function<void()> then);
  [[nodiscard]] std::optional<Failure> failure_of(std::string_view plugin_id) const;
  // Lets all who wait go on, before returning.
  void give_up();

 private:
  void end(const std::string& plugin_id, std::optional<Failure> failure);
  void release_waiting();

  Log log_;
  bool awaits_scan_ = false;
  std::set<std::string, std::less<>> starting_;
  std::map<std::string, Failure, std::less<>> failures_;
  std::vector<std::pair<std::string, std::function<void()>>> waiting_;
};

}  // namespace plugboard::runtime
