#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plugboard/dialects/agent.hpp"
#include "plugboard/dialects/manifest.hpp"
#include "plugboard/dialects/reverse_calls.hpp"
#include "plugboard/rpc/connection.hpp"
#include "plugboard/rpc/traffic.hpp"

namespace plugboard::runtime {

using dialects::PermissionPolicy;

enum class LogLevel { debug, info, warning, error };

// It never holds a call's params or result. A failure may quote a plugin's stderr, with its credentials redacted.
struct LogEntry {
  LogLevel level;
  std::string_view event;  // A word for programs, such as "restarting".
  std::string message;
  std::string_view plugin_id = {};
  std::string_view instance_id = {};
};
// The event of a start that takes long. It comes again for as long as that lasts.
inline constexpr std::string_view kWaitingEvent = "waiting";
using Log = std::function<void(const LogEntry&)>;

struct StreamLimits {
  // While a reader is further behind than this, the plugin's output is not read.
  std::size_t max_bytes = 8 * 1024 * 1024;
  // A reader that holds the plugin up for this long loses its stream, so that the plugin's other work goes on.
  Duration patience = std::chrono::seconds(1);
};

// What is kept of detached turns. All of them together also have at most a quarter of `max_memory`.
struct TurnLimits {
  std::size_t max_bytes = 16 * 1024 * 1024;  // Of one turn's events. Past this, its oldest go.
  std::size_t max_ended = 1024;
  Duration retention = std::chrono::hours(1);  // From a turn's end.
};

struct HostOptions {
  std::filesystem::path data_dir = ".data";
  // Plugins besides those in its folders, such as {"runner.toml", dialects::webcodex::read_runner_toml}.
  std::vector<dialects::PluginList> plugin_lists = {};
  // A manifest's own timeouts come first. If only `call` is set, it bounds the handshake too.
  dialects::Timeouts timeouts = {};
  PermissionPolicy permissions = PermissionPolicy::ask;
  Duration permission_timeout = std::chrono::minutes(5);
  // If set, plugins inherit only the variables named here.
  std::optional<std::vector<std::string>> inherited_variables = {};
  std::size_t max_instances = 1024;
  rpc::ConnectionLimits connection = {};
  StreamLimits streams = {};
  Duration failed_instance_retention = std::chrono::minutes(5);
  // Serve the requests that plugins make and that their dialect leaves to the host program, by method.
  dialects::ReverseHandlers reverse_calls = {};
  Log log = {};
  // Sees all that passes between the host and each of its processes. It costs a copy and a redaction of every message.
  std::function<void(const std::string& instance_id, rpc::Traffic)> on_traffic = {};
  // For all bodies, replies, queues and event logs on the host's loop together, those of its servers included.
  std::size_t max_memory = 512 * 1024 * 1024;
  TurnLimits turns = {};
  // For an agent's `authenticate`, unless its calls have longer.
  Duration login_timeout = std::chrono::minutes(5);
  // The ids of plugins that Host::autostart starts besides those whose manifests ask for it.
  std::vector<std::string> autostart = {};
  // With `on_traffic`, which sees only whole messages and lines: the start of one at which a plugin's stdout or stderr
  // has stopped for a second.
  std::function<void(rpc::Side, std::string)> on_unfinished_output = {};

  [[nodiscard]] std::filesystem::path plugins_dir() const { return data_dir / "plugins"; }
};

}  // namespace plugboard::runtime
