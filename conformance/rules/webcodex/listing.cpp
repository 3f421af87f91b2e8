#include "plugboard/conformance/rules/webcodex/listing.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "plugboard/conformance/rules/common/tool_calls.hpp"
#include "plugboard/conformance/rules/webcodex/conversation.hpp"
#include "plugboard/dialects/webcodex/schema.hpp"
#include "plugboard/transcript/json_edit.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::webcodex {
namespace {

using wire::JsonView;

// The Runner stops at the first keyword that it refuses, but an author wants to remove them all at once.
wire::Finding with_all_keywords(wire::Finding finding, const std::vector<JsonView>& tools) {
  finding.detail.clear();  // The plugin chose that name, so it must not count as a sign.
  std::set<std::string> keywords;
  for (const JsonView tool : tools) {
    for (const JsonView schema : tool.pick("inputSchema", "outputSchema")) {
      for (const JsonView key : spec::find_foreign_keywords(schema)) keywords.insert(wire::quote(key.string(), 40));
    }
  }
  if (keywords.size() > 1)
    finding.message += wire::printable(fmt::format("; in all, the tools use {}", fmt::join(keywords, ", ")), 400);
  return finding;
}

void report(Probe& plugin, const Message& response, const spec::Rejection& rejection) {
  const std::vector<JsonView> tools = response.result["tools"].elements();
  const auto named = std::ranges::find_if(tools, [&](JsonView tool) { return tool["name"].equals(rejection.tool); });
  const JsonView part = named == tools.end() ? response.result : (*named)[rejection.field];
  if (rejection.finding.code != spec::findings::kSchemaKeyword)
    return plugin.observe(rejection.finding, response, part);
  const std::vector<JsonView> keys = spec::find_foreign_keywords(part);
  const auto blamed = std::ranges::find_if(keys, [&](JsonView key) { return key.equals(rejection.finding.detail); });
  plugin.observe(with_all_keywords(rejection.finding, tools), response, blamed == keys.end() ? part : *blamed);
}

std::variant<spec::Catalogue, spec::Rejection> admit(const std::vector<std::string>& tools) {
  return spec::Catalogue::admit(JsonView(fmt::format(R"({{"tools":[{}]}})", fmt::join(tools, ","))));
}

// The tool without what the Runner refuses in it, which goes to `rejections`. Nothing if that is its name.
std::optional<std::string> mended(JsonView declared, std::map<std::string_view, spec::Rejection>& rejections) {
  constexpr std::string_view kAnyObject = R"({"type":"object"})";
  wire::ObjectWriter known;
  known.json("name", declared["name"].raw()).json("inputSchema", declared["inputSchema"].raw_or(kAnyObject));
  for (const std::string_view key : {"title", "description"}) {
    if (declared[key].is_string()) known.json(key, declared[key].raw());
  }
  for (const std::string_view key : {"outputSchema", "annotations"}) known.json(key, declared[key].raw());
  for (std::string tool = known.finish();;) {
    const auto admitted = admit({tool});
    const auto* const rejection = std::get_if<spec::Rejection>(&admitted);
    if (!rejection) return tool;
    rejections.emplace(rejection->finding.code, *rejection);
    if (rejection->field.empty() || rejection->field == "name") return std::nullopt;
    tool =
        transcript::with_member(JsonView(tool), rejection->field, rejection->field == "inputSchema" ? kAnyObject : "");
  }
}

Listing read_faulty_listing(Probe& plugin, const Message& response) {
  constexpr std::size_t kMostTools = 128;
  std::map<std::string_view, spec::Rejection> rejections;
  std::vector<std::string> all;
  std::vector<std::string> kept;
  std::set<std::string> names;
  wire::ArrayWriter callable;
  for (const JsonView declared : response.result["tools"].elements()) {
    const std::string name = declared["name"].string();
    const auto tool = mended(declared, rejections);
    if (tool) all.push_back(*tool);
    if (!names.insert(name).second) continue;
    if (tool && kept.size() < kMostTools) {
      kept.push_back(*tool);
      callable.json(transcript::with_member(JsonView(*tool), "inputSchema", declared["inputSchema"].raw()));
    } else {
      common::declare_uncallable(plugin, name, "the Runner would not admit it");
    }
  }
  // What is left is wrong with the list as a whole.
  const auto admitted = admit(all);
  if (const auto* const rejection = std::get_if<spec::Rejection>(&admitted)) report(plugin, response, *rejection);
  for (const auto& [code, rejection] : rejections) report(plugin, response, rejection);
  return {std::get<spec::Catalogue>(admit(kept)), callable.finish()};
}

}  // namespace

Listing read_listing(Probe& plugin, const Message& response) {
  auto admitted = spec::Catalogue::admit(response.result);
  if (const auto* catalogue = std::get_if<spec::Catalogue>(&admitted)) return {*catalogue, catalogue->json()};
  report(plugin, response, std::get<spec::Rejection>(admitted));
  return read_faulty_listing(plugin, response);
}

}  // namespace plugboard::conformance::webcodex
