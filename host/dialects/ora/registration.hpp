#pragma once

#include <optional>
#include <set>
#include <string>
#include <variant>

#include "plugboard/wire/finding.hpp"
#include "plugboard/wire/json_view.hpp"

namespace plugboard::dialects::ora {

namespace findings {
inline constexpr std::string_view kRegisterFirst = "register/first";
inline constexpr std::string_view kRegisterOnce = "register/once";
inline constexpr std::string_view kRegisterWithId = "register/is-notification";
inline constexpr std::string_view kRegisterShape = "register/shape";
inline constexpr std::string_view kUndeclaredEmit = "register/emits-declared";
inline constexpr std::string_view kAgentContract = "agent/contract";
inline constexpr std::string_view kAgentStartResult = "agent/start/result";
inline constexpr std::string_view kAcpVersion = "agent/start/acp-version";
inline constexpr std::string_view kWorkbenchContract = "workbench/contract";
}  // namespace findings

// What a plugin says of itself in `ora/register`.
struct Registration {
  std::set<std::string, std::less<>> methods;
  std::set<std::string, std::less<>> emits;

  static std::variant<Registration, wire::Finding> read(wire::JsonView params);

  // Only orax.toml must state a kind. Without one, the registration tells.
  [[nodiscard]] bool is_agent(std::string_view kind) const;
  [[nodiscard]] std::optional<wire::Finding> check_contract(std::string_view kind, bool accepts_old_names) const;
  // `accepts_old_names` lets agent/listModels stand in for agent/list_models, as it did for Ora's first hosts.
  [[nodiscard]] std::optional<wire::Finding> check_agent_contract(bool accepts_old_names) const;
  [[nodiscard]] std::optional<wire::Finding> check_workbench_contract() const;
};

bool is_workbench_method(std::string_view name);
std::string agent_start_params(std::string_view cwd);
std::optional<wire::Finding> check_agent_start_result(wire::JsonView result);

}  // namespace plugboard::dialects::ora
