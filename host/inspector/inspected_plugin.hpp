#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "plugboard/inspector/traffic_log.hpp"
#include "plugboard/runtime/host.hpp"

namespace plugboard::inspector {

// The one plugin of an inspector. It has one instance at a time, which only the user starts again.
class InspectedPlugin : public std::enable_shared_from_this<InspectedPlugin> {
 public:
  using ManifestReader = std::function<Result<dialects::Manifest>()>;

  // `name` is what the user called it. The host and the log must outlive it.
  InspectedPlugin(runtime::Host& host, TrafficLog& traffic, std::string name, ManifestReader read_manifest,
                  std::function<void()> on_change);

  // While it is being stopped, or is stopped for a check. The next two must wait until it is not.
  [[nodiscard]] bool is_busy() const { return phase_ == Phase::stopping || phase_ == Phase::paused; }
  // Stops its process, if it has one, reads the manifest afresh and starts it.
  void restart();
  // A plugin may hold a port or a lock, which a check would take for a fault. `restart` ends the pause.
  void pause(std::function<void()> on_stopped);

  // What the host says of a start that takes long.
  void note_waiting(std::string message);

  // Null unless its start has succeeded.
  [[nodiscard]] const std::shared_ptr<runtime::Instance>& instance() const { return instance_; }
  // The `Plugin` of page/feed.ts.
  [[nodiscard]] std::string to_json() const;
  // It grows whenever that changes.
  [[nodiscard]] std::uint64_t version() const { return version_; }

 private:
  enum class Phase { starting, started, stopping, paused };

  void stop(std::function<void()> on_stopped);
  void start();
  void on_started(Result<std::shared_ptr<runtime::Instance>> started);
  void fail(const Failure& why);
  void read_events();
  void enter(Phase phase);
  void changed();
  [[nodiscard]] std::string_view state() const;
  void describe_instance(wire::ObjectWriter& json) const;

  runtime::Host& host_;
  TrafficLog& traffic_;
  std::string name_;
  ManifestReader read_manifest_;
  std::function<void()> on_change_;
  std::filesystem::path working_folder_ = std::filesystem::current_path();  // Where a chat works, by default.
  Phase phase_ = Phase::starting;
  std::string manifest_json_;                 // Empty if it could not be read.
  std::shared_ptr<CallHandle> start_handle_;  // While it is being started.
  std::function<void()> on_start_given_up_;
  std::shared_ptr<runtime::Instance> instance_;
  std::shared_ptr<runtime::EventStream> events_;
  std::optional<Failure> failure_;
  std::string waiting_;
  std::uint64_t first_row_ = 0;  // Of the traffic, since its latest start.
  std::uint64_t version_ = 0;
};

}  // namespace plugboard::inspector
