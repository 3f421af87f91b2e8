#include "plugboard/dialects/tools.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/wire/scanner.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::dialects {

using wire::JsonView;

std::optional<Failure> check_call_shape(const ToolCall& call) {
  // With a key given twice, the plugin could act on another value than the one that was validated.
  const auto finding = call.has_scanned_arguments ? std::nullopt : wire::scan(call.arguments, {.unique_keys = true});
  if (finding) return invalid_request(R"("arguments" cannot be used: )" + finding->message);
  if (const JsonView arguments(call.arguments); !arguments.is_object()) {
    return invalid_request(fmt::format(R"("arguments" must be an object, but is {})", describe(arguments.kind())));
  }
  if (call.credentials.empty()) return std::nullopt;
  // Nothing of the credentials is quoted, since errors get logged.
  const JsonView credentials(call.credentials);
  if (!wire::is_valid_json(call.credentials) || !credentials.is_object() ||
      !std::ranges::all_of(credentials.members(),
                           [](const wire::JsonMember& each) { return each.value.is_string(); })) {
    return invalid_request(R"("credentials" must be an object of strings)");
  }
  return std::nullopt;
}

Failure unknown_tool(std::string_view peer, std::string_view tool, JsonView catalogue) {
  std::vector<std::string> names;
  for (const JsonView known : catalogue.elements()) names.push_back(wire::printable(known["name"].string(), 128));
  return refusal(FailureKind::not_found, failure_codes::kUnknownTool,
                 fmt::format("{} has no tool {}{}", peer, wire::quote(tool),
                             wire::suggest(tool, std::vector<std::string_view>(names.begin(), names.end()))));
}

}  // namespace plugboard::dialects
