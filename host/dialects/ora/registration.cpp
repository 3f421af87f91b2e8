#include "plugboard/dialects/ora/registration.hpp"

#include <fmt/core.h>

#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/dialects/ora/protocol.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/text.hpp"
#include "plugboard/wire/version.hpp"

namespace plugboard::dialects::ora {
namespace {

using wire::Finding;
using wire::JsonView;

std::optional<Finding> read_names(std::string_view key, JsonView list, std::set<std::string, std::less<>>& names) {
  const auto wrong = [&](JsonView value) {
    return Finding{findings::kRegisterShape,
                   fmt::format(R"(in {}, "{}" must be an array of different, non-empty strings, but has {})", kRegister,
                               key, describe(value))};
  };
  if (!list.is_array()) return wrong(list);
  for (const JsonView name : list.elements()) {
    if (name.string().empty() || !names.insert(name.string()).second) return wrong(name);
  }
  return std::nullopt;
}

}  // namespace

std::variant<Registration, Finding> Registration::read(JsonView params) {
  Registration registration;
  const auto [methods, emits] = params.pick("methods", "emits");
  if (auto finding = read_names("methods", methods, registration.methods)) return std::move(*finding);
  if (auto finding = read_names("emits", JsonView(emits.raw_or("[]")), registration.emits)) return std::move(*finding);
  return registration;
}

bool Registration::is_agent(std::string_view kind) const {
  return kind == "agent" || (kind != "workbench" && methods.contains(kAgentStart));
}

std::optional<Finding> Registration::check_contract(std::string_view kind, bool accepts_old_names) const {
  if (kind == "workbench") return check_workbench_contract();
  return is_agent(kind) ? check_agent_contract(accepts_old_names) : std::nullopt;
}

std::optional<Finding> Registration::check_agent_contract(bool accepts_old_names) const {
  const auto lacking = [](std::string_view what, std::string_view old_name = {}) {
    return Finding{findings::kAgentContract, fmt::format("an agent must {}", what), std::nullopt,
                   std::string(old_name)};
  };
  for (const std::string_view method : {kAgentStart, kAgentStop}) {
    if (!methods.contains(method)) return lacking(fmt::format("register {}", method));
  }
  const bool has_old_name = methods.contains(kOldAgentListModels);
  const bool lists_models =
      methods.contains(kAgentDiscover) || methods.contains(kAgentListModels) || (has_old_name && accepts_old_names);
  if (!lists_models) {
    return lacking(
        fmt::format("register {} or {}{}", kAgentDiscover, kAgentListModels,
                    has_old_name ? "; Ora no longer takes agent/listModels, so update the plugin's SDK" : ""),
        has_old_name ? kOldAgentListModels : "");
  }
  return emits.contains(kAgentAcp) ? std::nullopt : std::optional(lacking(R"(list agent/acp in "emits")"));
}

std::optional<Finding> Registration::check_workbench_contract() const {
  if (!emits.empty()) {
    return Finding{findings::kWorkbenchContract,
                   fmt::format(R"(a workbench must have no "emits", but has {})", wire::quote(*emits.begin()))};
  }
  for (const std::string& method : methods) {
    if (is_workbench_method(method)) continue;
    return Finding{
        findings::kWorkbenchContract,
        fmt::format("a workbench's method must be names of a-z 0-9 _ joined by /, outside ora/, but it registers {}",
                    wire::quote(method))};
  }
  return std::nullopt;
}

bool is_workbench_method(std::string_view name) {
  return !name.empty() && name.size() <= 128 && !name.starts_with("ora/") && !name.starts_with('/') &&
         !name.ends_with('/') && name.find("//") == std::string_view::npos &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_/") == std::string_view::npos;
}

std::string agent_start_params(std::string_view cwd) {
  return wire::ObjectWriter().string("cwd", cwd).string("hostVersion", version()).finish();
}

std::optional<Finding> check_agent_start_result(JsonView result) {
  const auto [protocol, version] = result.pick("protocol", "acpVersion");
  if (protocol.equals("acp") && version.integer() == acp::kProtocolVersion) return std::nullopt;
  return Finding{protocol.equals("acp") && version.integer() ? findings::kAcpVersion : findings::kAgentStartResult,
                 fmt::format(R"(the result of {} must be {{"protocol":"acp","acpVersion":1}}, but is {})", kAgentStart,
                             describe(result))};
}

}  // namespace plugboard::dialects::ora
