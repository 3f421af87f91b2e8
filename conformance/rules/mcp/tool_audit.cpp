#include "plugboard/conformance/rules/mcp/tool_audit.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "plugboard/conformance/rules/common/tool_calls.hpp"
#include "plugboard/schema/validator.hpp"
#include "plugboard/wire/json_string.hpp"

namespace plugboard::conformance::mcp {
namespace {

using wire::JsonView;

constexpr schema::TimeLimit kSchemaTime(2000);
constexpr std::size_t kLongestToolName = 128;

// The first tool with each kind of fault is described, and the others are counted.
class FaultyTools {
 public:
  void add(std::string_view code, JsonView tool, std::string problem, JsonView part, std::string sign = {}) {
    Fault& fault = by_code_.try_emplace(code, Fault{std::move(problem), part, std::move(sign)}).first->second;
    const std::string name = tool["name"].string();
    if (fault.tools.empty() || fault.tools.back() != name) fault.tools.push_back(name);
  }

  void report(const Audited& page) const {
    for (const auto& [code, fault] : by_code_) {
      const std::vector<std::string> others(fault.tools.begin() + 1, fault.tools.end());
      page.observe(code,
                   fmt::format("in the tool {}, {}{}", wire::quote(fault.tools.front()), fault.problem,
                               others.empty() ? "" : "; also in " + name_tools(others)),
                   fault.part, fault.sign);
    }
  }

 private:
  struct Fault {
    std::string problem;
    JsonView part;
    std::string sign;
    std::vector<std::string> tools = {};
  };
  std::map<std::string_view, Fault> by_code_;
};

void audit_schema(const Audited& page, JsonView tool, const std::string& member, FaultyTools& faults) {
  const JsonView schema = tool[member];
  const JsonView type = schema["type"];
  const bool may_be_anything = page.is_modern() && member == "outputSchema";
  if (!schema.is_object())
    return faults.add(findings::kSchemaNotObject, tool, must_be(member, "an object", schema),
                      schema.present() ? schema : tool);
  if (!may_be_anything && !type.equals("object")) {
    const bool has_only_draft = schema["$schema"].present() && schema.members().size() == 1;
    return faults.add(findings::kSchemaNotObject, tool, must_be(member + ".type", R"("object")", type), schema,
                      has_only_draft ? signs::kBareShape : "");
  }
  // Before 2025-11-25 no draft was named, and draft 7 was the custom.
  const bool is_draft_open = page.revision < spec::revisions::kLastLegacy && !schema["$schema"].present();
  const std::string as_draft_7 =
      R"({"$schema":"http://json-schema.org/draft-07/schema#",)" + std::string(schema.raw().substr(1));
  const auto judgement = schema::check_schema(schema, member, kSchemaTime);
  if (judgement.is_unchecked()) faults.add(findings::kSchemaUnusable, tool, judgement.message, schema);
  if (!judgement.is_mismatch()) return;
  if (is_draft_open && !schema::check_schema(JsonView(as_draft_7), member, kSchemaTime).is_mismatch()) return;
  faults.add(findings::kSchemaInvalid, tool, judgement.message, judgement.part_of(schema));
}

// Whether a model that reads only the text learns every value of the data.
bool is_told_in(const std::string& text, JsonView data) {
  if (data.is_array())
    return std::ranges::all_of(data.elements(), [&](JsonView each) { return is_told_in(text, each); });
  if (data.is_object())
    return std::ranges::all_of(data.members(),
                               [&](const wire::JsonMember& each) { return is_told_in(text, each.value); });
  if (!data.is_string() && !data.is_number()) return true;
  const std::string_view spelt = data.is_string() ? wire::string_body(data.raw()) : data.raw();
  return text.find(spelt) != std::string::npos || (data.is_string() && text.find(data.string()) != std::string::npos);
}

void audit_text_of_data(const Audited& response, const std::string& tool) {
  // The search below takes quadratic time.
  constexpr std::size_t kMostSearchedBytes = 64 * 1024;
  const auto [content, data] = response.message.result.pick("content", "structuredContent");
  response.subject.saw(occasions::kStructuredResult);
  std::string all_text;
  for (const JsonView block : content.elements()) {
    const std::string text = block["text"].string();
    // Two serialisers may spell the same data in different ways, so any JSON will do.
    const JsonView json = wire::view_if_valid(text);
    if (json.is_object() || json.is_array()) return;
    all_text += text + std::string(block.raw());
  }
  if (!all_text.empty() && (data.raw().size() > kMostSearchedBytes || is_told_in(all_text, data))) return;
  response.observe(findings::kOutputAsText,
                   fmt::format("the structuredContent of {} is in no text block of its content", wire::quote(tool)),
                   data);
}

}  // namespace

bool is_plain_name(const std::string& name, std::size_t longest) {
  constexpr std::string_view kAllowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-";
  return !name.empty() && name.size() <= longest && name.find_first_not_of(kAllowed) == std::string::npos;
}

void audit_tool_page(const Audited& page, const std::vector<JsonView>& earlier) {
  FaultyTools faults;
  std::set<std::string> names;
  for (const JsonView tool : earlier) names.insert(tool["name"].string());
  for (const JsonView tool : page.message.result["tools"].elements()) {
    const auto [name, description, output] = tool.pick("name", "description", "outputSchema");
    if (!name.is_string()) continue;
    if (!is_plain_name(name.string(), kLongestToolName))
      faults.add(findings::kToolName, tool, "the name is not 1 to 128 of A-Z a-z 0-9 _ . -", name);
    if (!names.insert(name.string()).second)
      faults.add(findings::kToolNameTwice, tool, "the name is that of an earlier tool", name);
    if (description.string().empty()) faults.add(findings::kUndescribed, tool, "there is no description", tool);
    audit_schema(page, tool, "inputSchema", faults);
    if (output.present()) audit_schema(page, tool, "outputSchema", faults);
  }
  faults.report(page);
  audit_portability(page, earlier.size());
}

void audit_call_result(const Audited& response, const std::string& tool, JsonView output_schema) {
  response.subject.saw(common::kToolResult);
  const JsonView result = response.message.result;
  const JsonView data = result["structuredContent"];
  if (data.present() && !data.is_object() && !response.is_modern()) {
    return response.observe(findings::kShape,
                            "in tools/call, " + must_be("result.structuredContent", "an object", data), data,
                            data.is_null() ? signs::kNull : "");
  }
  if (is_tool_error(response.message)) return;
  if (data.present()) audit_text_of_data(response, tool);
  if (!output_schema.is_object()) return;
  if (!data.present()) {
    return response.observe(
        findings::kOutputSchema,
        fmt::format("the tool {} has an outputSchema, but its result has no structuredContent", wire::quote(tool)),
        result, signs::kAbsent);
  }
  const auto judgement = schema::Validator(output_schema).check(data, "structuredContent", kSchemaTime);
  if (!judgement.is_unchecked()) response.subject.saw(occasions::kTypedResult);
  if (judgement.is_mismatch())
    response.observe(findings::kOutputSchema, fmt::format("for the tool {}, {}", wire::quote(tool), judgement.message),
                     data);
}

void audit_call_error(const Audited& response, const std::string& tool) {
  const Message& message = response.message;
  // Until 2025-11-25, that was the way to refuse arguments, and the checker's may make no sense to the tool.
  const bool refuses_arguments =
      message.is_error(wire::error_codes::kInvalidParams) && response.revision < spec::revisions::kLastLegacy;
  if (refuses_arguments || response.subject.is_provoked() || message.is_error(spec::error_codes::kMissingCapability) ||
      message.is_error(spec::error_codes::kUrlElicitationNeeded)) {
    return;
  }
  response.observe(
      findings::kFailureAsError,
      fmt::format("a call of {} that fits its schema got {}", wire::quote(tool), message.describe_answer()),
      message.error);
}

}  // namespace plugboard::conformance::mcp
