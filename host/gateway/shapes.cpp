#include "plugboard/gateway/shapes.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/gateway/context.hpp"
#include "plugboard/gateway/message.hpp"
#include "plugboard/wire/envelope.hpp"

namespace plugboard::gateway {
namespace {

using wire::JsonView;
using wire::ObjectWriter;

// The first revision with each of these.
constexpr std::string_view kWithAudio = mcp::revisions::kWithBatches;
constexpr std::string_view kWithAnnotations = mcp::revisions::kWithBatches;
constexpr std::string_view kWithResourceLinks = mcp::revisions::kWithStructuredOutput;
constexpr std::string_view kWithIcons = mcp::revisions::kLastLegacy;

// A schema's references to its own parts, once it stands under "result".
std::string with_moved_references(JsonView schema, int depth = 0) {
  constexpr int kMaxDepth = 64;
  if (depth == kMaxDepth || schema.raw().find("$ref") == std::string_view::npos) return std::string(schema.raw());
  if (schema.is_array()) {
    wire::ArrayWriter moved;
    for (const JsonView element : schema.elements()) moved.json(with_moved_references(element, depth + 1));
    return moved.finish();
  }
  // Under an "$id", references start from there.
  if (!schema.is_object() || schema["$id"].is_string()) return std::string(schema.raw());
  ObjectWriter moved;
  for (const auto& [key, value] : schema.members()) {
    const std::string target = key.equals("$ref") ? value.string() : "";
    if (target == "#" || target.starts_with("#/")) {
      moved.string("$ref", "#/properties/result" + target.substr(1));
    } else {
      moved.verbatim(key.string(), with_moved_references(value, depth + 1));
    }
  }
  return moved.finish();
}

std::string wrapped_schema(JsonView schema) {
  const std::string inner = members_but(schema, {"$schema"}).finish();
  return ObjectWriter()
      .json("$schema", schema["$schema"].raw())
      .string("type", "object")
      .json("properties", wrapped_value(JsonView(with_moved_references(JsonView(inner)))))
      .json("required", R"(["result"])")
      .finish();
}

std::string with_offered_uri(JsonView resource, const UriMapper& offered_uri) {
  const std::string uri = resource["uri"].string();
  const std::string offered = offered_uri(uri);
  if (offered == uri) return std::string(resource.raw());
  return members_but(resource, {"uri"}).string("uri", offered).finish();
}

std::string audio_as_resource(JsonView audio) {
  const auto [data, type] = audio.pick("data", "mimeType");
  const std::string resource =
      ObjectWriter().string("uri", "plugboard:audio").json("mimeType", type.raw()).json("blob", data.raw()).finish();
  return ObjectWriter().string("type", "resource").verbatim("resource", resource).finish();
}

}  // namespace

ObjectWriter members_but(JsonView object, std::initializer_list<std::string_view> left_out) {
  return members_but(wire::JsonMembers(object), left_out);
}

ObjectWriter members_but(const wire::JsonMembers& object, std::initializer_list<std::string_view> left_out) {
  ObjectWriter kept;
  for (const wire::JsonMember& member : object) {
    if (std::ranges::none_of(left_out, [&](std::string_view name) { return member.key.equals(name); }))
      kept.member(member);
  }
  return kept;
}

std::string text_block(std::string_view text) {
  return ObjectWriter().string("type", "text").string("text", text).finish();
}

std::string block_for(std::string_view revision, JsonView block, const UriMapper& offered_uri) {
  const auto [type, resource, name, uri] = block.pick("type", "resource", "name", "uri");
  if (type.equals("audio") && revision < kWithAudio) return audio_as_resource(block);
  if (type.equals("resource"))
    return members_but(block, {"resource"}).verbatim("resource", with_offered_uri(resource, offered_uri)).finish();
  if (!type.equals("resource_link")) return std::string(block.raw());
  if (revision >= kWithResourceLinks) return with_offered_uri(block, offered_uri);
  return text_block(fmt::format("The resource {} is at {}", name.string(), offered_uri(uri.string())));
}

bool needs_wrapping(JsonView output_schema) {
  return output_schema.present() && !output_schema["type"].equals("object");
}

std::string wrapped_value(JsonView value) { return ObjectWriter().verbatim("result", value.raw()).finish(); }

std::string tool_for(std::string_view revision, JsonView tool, std::string_view offered_name) {
  const auto [title, description, input, output, annotations, icons, meta] =
      tool.pick("title", "description", "inputSchema", "outputSchema", "annotations", "icons", "_meta");
  ObjectWriter listed;
  listed.string("name", offered_name).json("description", description.raw());
  // OpenAI refuses a schema without it.
  const bool has_properties = input["properties"].present();
  listed.json("inputSchema", has_properties ? input.raw() : members_but(input, {}).json("properties", "{}").finish());
  if (revision >= kWithAnnotations) listed.json("annotations", annotations.raw());
  if (revision >= mcp::revisions::kWithStructuredOutput) {
    const bool is_wrapped = revision != mcp::revisions::kModern && needs_wrapping(output);
    listed.json("outputSchema", is_wrapped ? wrapped_schema(output) : output.raw());
    listed.json("title", title.raw()).json("_meta", meta.raw());
  }
  if (revision >= kWithIcons) listed.json("icons", icons.raw());
  return listed.finish();
}

std::string error_for(std::string_view revision, std::string_view method, JsonView error) {
  constexpr std::int64_t kFirstReserved = -32099;
  const bool is_modern = revision == mcp::revisions::kModern;
  const std::int64_t own = code_of_error(error);
  std::int64_t code = own;
  if (own == mcp::error_codes::kNoSuchResource && is_modern) code = wire::error_codes::kInvalidParams;
  if (own == wire::error_codes::kInvalidParams && !is_modern && method == mcp::kReadResource)
    code = mcp::error_codes::kNoSuchResource;
  // The other codes of this range would be taken for the gateway's own words on versions and headers.
  const int known = is_modern ? mcp::error_codes::kMissingCapability : mcp::error_codes::kUrlElicitationNeeded;
  if (own >= kFirstReserved && own <= mcp::error_codes::kHeaderMismatch && own != known)
    code = wire::error_codes::kInternalError;
  return wire::error_object(code, error["message"].string(), error["data"].raw());
}

}  // namespace plugboard::gateway
