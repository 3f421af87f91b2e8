#pragma once

#include <memory>

#include "plugboard/dialects/mcp/tool_list.hpp"
#include "plugboard/dialects/tools.hpp"

namespace plugboard::dialects::mcp {

// Calls a server's tools, and holds arguments and results to their schemas.
class ServerTools final : public Tools, public std::enable_shared_from_this<ServerTools> {
 public:
  struct Options {
    rpc::Deadline deadline;
    std::size_t max_waiting;  // Calls of a tool that is not listed yet.
    std::function<void(const std::string&)> on_warning;
    Settings settings;
  };

  explicit ServerTools(Options options) : options_(std::move(options)) {}
  // Once the server is open. Only `call` needs it.
  void attach(std::shared_ptr<Requests> requests, std::shared_ptr<ToolList> list);

  [[nodiscard]] const std::string& catalogue() const override;
  [[nodiscard]] std::optional<Failure> check(const ToolCall& call) const override;
  void call(const ToolCall& call, ReplyHandler on_reply) override;
  [[nodiscard]] bool reports_failure(wire::JsonView result) const override { return result["isError"].is_true(); }
  [[nodiscard]] ToolResult read_result(wire::JsonView result) const override;
  [[nodiscard]] Failure unavailable(const std::string& tool) const;

 private:
  void send(const ToolCall& call, ReplyHandler on_reply);
  [[nodiscard]] std::optional<Failure> obstacle_to(const ToolCall& call, Tool* tool) const;
  [[nodiscard]] std::optional<Failure> fault_in(const wire::JsonMembers& result, const std::string& name,
                                                Tool& tool) const;
  [[nodiscard]] std::function<void(const std::string&)> warner_for(const std::string& tool) const;

  std::shared_ptr<Requests> requests_;
  std::shared_ptr<ToolList> list_;
  Options options_;
  std::size_t waiting_ = 0;
};

}  // namespace plugboard::dialects::mcp
