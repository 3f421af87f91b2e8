#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "plugboard/process/event_loop.hpp"
#include "plugboard/process/exit_status.hpp"

namespace plugboard {

// What became of a call.
enum class Outcome {
  completed,        // The plugin answered, perhaps with an error.
  not_started,      // No byte of it was sent, so it is safe to retry.
  outcome_unknown,  // It may or may not have taken effect.
};
std::string_view to_string(Outcome outcome);

// Whose problem a failure is. The REST API has a status for each.
enum class FailureKind {
  bad_request,
  unauthorized,
  forbidden,
  not_found,
  wrong_state,
  too_large,
  busy,
  plugin,
  deadline
};

struct Failure {
  FailureKind kind = FailureKind::plugin;
  std::string code;  // Stable, for programs.
  std::string message;
  std::optional<Outcome> outcome = {};           // Set on every failed call.
  std::string rpc = {};                          // The plugin's own error object, as JSON, if it answered with one.
  std::string details = {};                      // A JSON object, where there is more for a program to know.
  std::optional<process::ExitStatus> exit = {};  // If the cause is that the plugin's process ended.
  std::vector<std::string> log_lines = {};       // Those of its stderr that the message quotes.

  [[nodiscard]] Failure with(Outcome what_became) const;
};

// A request that was turned down before anything was sent.
Failure refusal(FailureKind kind, std::string_view code, std::string message);

// The same, for one that is malformed.
Failure invalid_request(std::string message);

namespace failure_codes {
inline constexpr std::string_view kInvalidRequest = "invalid_plugin_request";
inline constexpr std::string_view kRequestTooLarge = "plugin_request_too_large";
inline constexpr std::string_view kUnsupported = "unsupported_by_dialect";
inline constexpr std::string_view kBusy = "plugin_provider_busy";
inline constexpr std::string_view kUnavailable = "plugin_provider_unavailable";
inline constexpr std::string_view kStopping = "plugin_manager_stopping";
inline constexpr std::string_view kNoExecutable = "plugin_executable_unavailable";
inline constexpr std::string_view kSpawnFailed = "plugin_spawn_failed";
inline constexpr std::string_view kBadHandshake = "plugin_initialize_invalid";
inline constexpr std::string_view kWrongVersion = "plugin_protocol_version_mismatch";
inline constexpr std::string_view kTimeout = "plugin_timeout";
inline constexpr std::string_view kRpcError = "plugin_rpc_error";
inline constexpr std::string_view kAuthRequired = "auth_required";
inline constexpr std::string_view kEnded = "plugin_eof";
inline constexpr std::string_view kStdinFailed = "plugin_stdin_failed";
inline constexpr std::string_view kMalformedJson = "plugin_malformed_json";
inline constexpr std::string_view kMessageTooLarge = "plugin_message_too_large";
inline constexpr std::string_view kProtocolError = "plugin_protocol_error";
inline constexpr std::string_view kInvalidResult = "plugin_result_invalid";
inline constexpr std::string_view kBadCatalogue = "plugin_tools_list_invalid";
inline constexpr std::string_view kUnknownPlugin = "plugin_not_found";
inline constexpr std::string_view kUnknownTool = "plugin_tool_unavailable";
}  // namespace failure_codes

// A value, or the failure that took its place.
template <typename Value>
class [[nodiscard]] Result {
 public:
  Result(const Value& value)
    requires std::is_copy_constructible_v<Value>
      : state_(value) {}
  Result(Value&& value) : state_(std::move(value)) {}
  Result(Failure failure) : state_(std::move(failure)) {}

  explicit operator bool() const { return state_.index() == 0; }
  Value& operator*() { return std::get<0>(state_); }
  const Value& operator*() const { return std::get<0>(state_); }
  Value* operator->() { return &**this; }
  const Value* operator->() const { return &**this; }
  [[nodiscard]] const Failure& failure() const { return std::get<1>(state_); }

 private:
  std::variant<Value, Failure> state_;
};

struct Reply {
  std::string request_id;  // The id that the request had on the wire.
  std::string result;      // JSON, byte for byte as the plugin sent it.
};

// Each of these is called exactly once, and never from inside the function that it was given to.
using ReplyHandler = std::function<void(Result<Reply>)>;
using DoneHandler = std::function<void(std::optional<Failure>)>;
inline void ignore_reply(const Result<Reply>& /*reply*/) {}

// Fails a handler on a later turn of the loop, as that contract asks.
template <typename Handler>
void fail_later(EventLoop& loop, Handler handler, Failure failure) {
  process::post(loop, [handler = std::move(handler), failure = std::move(failure)] { handler(failure); });
}

}  // namespace plugboard
