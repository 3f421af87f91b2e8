#include "support/described.hpp"

#include <map>
#include <regex>

#include <boost/algorithm/string.hpp>

#include "plugboard/schema/validator.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "support/harness.hpp"

namespace plugboard::test {
namespace {

wire::JsonView api_description() {
  static const std::string text =
      boost::replace_all_copy(boost::replace_all_copy(read_file(source_path("host/http/openapi/openapi.json")),
                                                      "#/components/schemas/", "#/$defs/"),
                              "@DIALECTS@", boost::join(every_dialect(), R"(", ")"));
  return wire::JsonView(text);
}

wire::JsonView described_operation(const std::string& method, const std::string& target) {
  std::string path = target.substr(0, target.find('?'));
  if (path.ends_with('/')) path.pop_back();
  path = std::regex_replace(path, std::regex("^/api/plugins/[^/]+/"), "/api/plugins/{id}/");
  path = std::regex_replace(path, std::regex("/turns/.+"), "/turns/{turnId}");
  return api_description()["paths"][path][boost::to_lower_copy(method)];
}

// With only the schemas that it needs, since compiling them all takes long under the sanitizers.
std::string with_definitions(wire::JsonView schema) {
  const std::regex reference(R"(#/\$defs/(\w+))");
  std::string text = "{\"allOf\":[" + std::string(schema.raw()) + R"(],"$defs":{"":{})";
  std::smatch found;
  std::ptrdiff_t searched = 0;
  // The text grows, so the references in each definition are found too.
  while (std::regex_search(text.cbegin() + searched, text.cend(), found, reference)) {
    searched += found.position() + found.length();
    const std::string name = found[1];
    const std::string start = ",\n\"" + name + "\":";
    if (text.find(start) == std::string::npos)
      text += start + wire::compact(api_description()["components"]["schemas"][name].raw());
  }
  return text + "}}";
}

}  // namespace

void expect_as_described(const std::string& method, const std::string& target, const Answer& answer) {
  constexpr std::size_t kMaxCheckedBytes = 64 * 1024;
  constexpr std::size_t kMaxCheckedTargetBytes = 1024;
  const auto type = answer.headers.find("Content-Type");
  if (type == answer.headers.end() || type->second != "application/json" || target == "/mcp") return;
  if (answer.body.empty() || answer.body.size() > kMaxCheckedBytes || target.size() > kMaxCheckedTargetBytes) return;
  const std::string request = method + " " + target + ": " + answer.body;

  const wire::JsonView operation = described_operation(method, target);
  const wire::JsonView response = operation["responses"][std::to_string(answer.status)];
  const bool is_for_any_request = std::ranges::count(std::vector{400, 401, 403, 413, 429, 500, 501}, answer.status) > 0;
  EXPECT_TRUE(response.present() || is_for_any_request || (!operation.present() && answer.status != 200))
      << "the status " << answer.status << " is not described for " << request;
  const wire::JsonView failure = api_description()["components"]["responses"]["failure"];
  const wire::JsonView content = response["content"].present() ? response["content"] : failure["content"];
  const wire::JsonView schema = content["application/json"]["schema"];

  static std::map<std::string_view, schema::Validator> validators;
  if (!validators.contains(schema.raw()))
    validators.emplace(schema.raw(), schema::Validator(wire::JsonView(with_definitions(schema))));
  const schema::Judgement judged =
      validators.at(schema.raw()).check(wire::JsonView(answer.body), "the reply", kPatience);
  EXPECT_FALSE(judged.is_mismatch()) << judged.message << " in " << request;
}

}  // namespace plugboard::test
