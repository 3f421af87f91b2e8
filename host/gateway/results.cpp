#include "plugboard/gateway/results.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/wire/json_parts.hpp"
#include "plugboard/wire/scanner.hpp"

namespace plugboard::gateway {
namespace {

using wire::JsonView;

bool is_wrapped_for(std::string_view revision, JsonView data, bool wraps_output) {
  return revision != mcp::revisions::kModern && data.present() && (wraps_output || !data.is_object());
}

// The structured output for this request's era. Empty if there is none.
std::string structured_for(const Request& request, JsonView data, bool wraps_output) {
  return is_wrapped_for(request.revision(), data, wraps_output) ? wrapped_value(data) : wire::compact(data.raw());
}

bool has_structured_output(std::string_view revision) { return revision >= mcp::revisions::kWithStructuredOutput; }

bool repeats(const std::string& text, JsonView data) { return wire::same_value(wire::view_if_valid(text), data); }

// Clients on the TypeScript SDK end the connection at a message of 10 MiB. Our copy must not be what causes that.
std::string data_as_text(const Request& request, const std::string& structured, std::size_t result_bytes) {
  constexpr std::size_t kMaxBytes = 9 * 1024 * 1024;
  std::string block = text_block(structured);
  if (!has_structured_output(request.revision()) || result_bytes + block.size() <= kMaxBytes) return block;
  return text_block(fmt::format("The data is only in structuredContent: its {} bytes are too many to send twice.",
                                structured.size()));
}

// Beside an image or a sound, the data is mostly the same bytes again.
bool stands_for_data(const Request& request, JsonView block, JsonView data) {
  const auto [type, text, resource] = block.pick("type", "text", "resource");
  if (type.equals("text")) return has_structured_output(request.revision()) || repeats(text.string(), data);
  return type.equals("image") || type.equals("audio") || resource["blob"].present();
}

}  // namespace

std::string result_of_other_dialect(const Request& request, JsonView result, const dialects::ToolResult& read,
                                    bool wraps_output) {
  const JsonView data = JsonView(read.data).has_value() ? JsonView(read.data) : JsonView();
  const std::string structured = structured_for(request, data, wraps_output);
  wire::ArrayWriter content;
  if (!read.text.empty()) content.json(text_block(read.text));
  if (data.present() && !repeats(read.text, JsonView(structured)))
    content.json(data_as_text(request, structured, result.raw().size()));
  // Whatever it has to say is then in some other member.
  if (read.text.empty() && !data.present()) content.json(text_block(wire::compact(result.raw())));
  return wire::ObjectWriter()
      .verbatim("content", content.finish())
      .verbatim("structuredContent", has_structured_output(request.revision()) ? structured : "")
      .boolean("isError", read.is_error)
      .finish();
}

std::string result_of_mcp_server(const Request& request, JsonView result, bool wraps_output,
                                 const UriMapper& offered_uri) {
  const JsonView data = result["structuredContent"];
  const std::vector<JsonView> blocks = result["content"].elements();
  const std::string structured = structured_for(request, data, wraps_output);
  wire::ArrayWriter content;
  for (const JsonView block : blocks) content.json(block_for(request.revision(), block, offered_uri));
  if (data.present() &&
      std::ranges::none_of(blocks, [&](JsonView block) { return stands_for_data(request, block, data); }))
    content.json(data_as_text(request, structured, result.raw().size()));
  return members_but(result, {"content", "structuredContent"})
      .verbatim("content", content.finish())
      .verbatim("structuredContent", has_structured_output(request.revision()) ? structured : "")
      .finish();
}

bool passes_as_it_is(std::string_view revision, const wire::JsonMembers& result, bool wraps_output) {
  const JsonView data = result["structuredContent"];
  if (data.present() && (!has_structured_output(revision) || is_wrapped_for(revision, data, wraps_output)))
    return false;
  bool has_block = false;
  const auto is_in_every_revision = [&has_block](JsonView block) {
    has_block = true;
    const JsonView type = block["type"];
    return type.equals("text") || type.equals("image");
  };
  const JsonView content = result["content"];
  return content.is_array() && wire::for_each_part(content, is_in_every_revision) && has_block;
}

}  // namespace plugboard::gateway
