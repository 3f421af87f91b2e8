#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include <nlohmann/json_fwd.hpp>

#include "plugboard/wire/finding.hpp"
#include "plugboard/wire/json_view.hpp"

// What the Runner demands of a plugin's results. All JSON given here must have passed a portable scan.
namespace plugboard::dialects::webcodex {

namespace findings {
inline constexpr std::string_view kWrongVersion = "initialize/protocol-version";
inline constexpr std::string_view kInitializeLimits = "initialize/limits";
inline constexpr std::string_view kListMalformed = "tools/list-shape";
inline constexpr std::string_view kTooManyTools = "tools/count";
inline constexpr std::string_view kToolName = "tools/name-valid";
inline constexpr std::string_view kDuplicateTool = "tools/name-unique";
inline constexpr std::string_view kToolTitle = "tools/title-valid";
inline constexpr std::string_view kToolDescription = "tools/description-valid";
inline constexpr std::string_view kAnnotations = "tools/annotations-valid";
inline constexpr std::string_view kResultShape = "result/shape";
inline constexpr std::string_view kResultContent = "result/text-items";
inline constexpr std::string_view kResultLimits = "result/limits";
inline constexpr std::string_view kOutputSchema = "result/matches-output-schema";
}  // namespace findings

std::optional<wire::Finding> check_initialize_result(wire::JsonView result);
inline constexpr std::string_view kToolNameRule = "1 to 128 of A-Z a-z 0-9 _ - .";
bool is_tool_name(std::string_view name);
// What is wrong with a call's arguments whatever the tool.
std::optional<std::string> check_argument_limits(wire::JsonView arguments);

// The first fault in a `tools/list` result.
struct Rejection {
  wire::Finding finding;
  std::string tool = {};
  std::string field = {};

  // {code, tool?, field?}, with the Runner's own diagnostic code.
  [[nodiscard]] std::string diagnostic() const;
};

// The tools of one process, frozen at its admission.
class Catalogue {
 public:
  static std::variant<Catalogue, Rejection> admit(wire::JsonView list_result);

  // Sorted by name.
  [[nodiscard]] const std::string& json() const { return json_; }
  [[nodiscard]] bool has(const std::string& tool) const { return tools_.contains(tool); }
  // These two are for a tool that it has.
  [[nodiscard]] std::optional<std::string> check_arguments(const std::string& tool, wire::JsonView arguments) const;
  [[nodiscard]] std::optional<wire::Finding> check_result(const std::string& tool, wire::JsonView json) const;

 private:
  std::map<std::string, std::shared_ptr<const nlohmann::json>> tools_;
  std::string json_ = "[]";
};

}  // namespace plugboard::dialects::webcodex
