#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "plugboard/rpc/call_handle.hpp"
#include "plugboard/rpc/result.hpp"
#include "plugboard/wire/json_view.hpp"

namespace plugboard::dialects {

struct ToolCall {
  std::string tool;
  std::string arguments = "{}";  // JSON.
  std::string credentials = {};  // A JSON object of strings, or empty.
  std::shared_ptr<CallHandle> handle = {};
  // A JSON object, or empty. Under MCP its members, such as "_meta", join the request's. Other dialects ignore it.
  std::string extras = {};
  // The caller has seen `wire::scan` accept the arguments with `unique_keys`, so that need not be done again.
  bool has_scanned_arguments = false;
};

// What a tool gave, in the same form whatever the dialect.
struct ToolResult {
  bool is_error = false;  // The tool says that it failed.
  std::string text = {};  // For a person or a model: its words, or why it failed. Empty if it gave only data.
  std::string data = {};  // JSON, byte for byte as the plugin sent it, or empty.
};

// A plugin's tools, whichever dialect it speaks.
class Tools {
 public:
  virtual ~Tools() = default;

  // A JSON array of {name, description, inputSchema, ...}. A driver that changes it calls `on_tools_changed`.
  [[nodiscard]] virtual const std::string& catalogue() const = 0;
  // What is wrong with a call whatever the plugin's state or catalogue.
  [[nodiscard]] virtual std::optional<Failure> check(const ToolCall& call) const = 0;
  // For a call that `check` has passed. The result is the plugin's own.
  virtual void call(const ToolCall& call, ReplyHandler on_reply) = 0;
  // Whether a result is one in which the tool says that it failed.
  [[nodiscard]] virtual bool reports_failure(wire::JsonView result) const = 0;
  // By default the whole result is the data.
  [[nodiscard]] virtual ToolResult read_result(wire::JsonView result) const {
    return {reports_failure(result), "", std::string(result.raw())};
  }
  // Those that the plugin declares. Nothing if its calls cannot carry credentials.
  [[nodiscard]] virtual std::optional<std::vector<std::string>> credential_names() const { return std::nullopt; }
};

// What `check` has to refuse in every dialect.
std::optional<Failure> check_call_shape(const ToolCall& call);
Failure unknown_tool(std::string_view peer, std::string_view tool, wire::JsonView catalogue);

}  // namespace plugboard::dialects
