#include "plugboard/orca/reply.hpp"

#include <fmt/core.h>

#include "plugboard/dialects/webcodex/json_limits.hpp"
#include "plugboard/orca/documents.hpp"
#include "plugboard/sdk/json.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/text.hpp"
#include "plugboard/wire/utf8.hpp"

namespace plugboard::orca {
namespace {

namespace webcodex = dialects::webcodex;

constexpr std::size_t kRoom = webcodex::kMaxResultBytes - 256;  // Less what stands around the two parts.
constexpr std::size_t kRoomForOutline = 16 * 1024;
constexpr std::size_t kMaxMessageBytes = 2048;
constexpr std::size_t kKeptMembers = 32;
constexpr std::size_t kKeptTextBytes = 256;  // Ids are shorter, so they are never cut.
constexpr unsigned char kDelete = 0x7f;

// How much of a value is kept.
struct Cut {
  std::size_t text_bytes = kRoom;
  std::size_t items = 2048;
  int depth = 14;
};

// As compact JSON, with the control characters that JSON leaves raw escaped too.
std::string text_of(const Json& value) {
  std::string text;
  for (const char byte : sdk::to_text(value)) {
    const auto code = static_cast<unsigned char>(byte);
    // In UTF-8, a C1 control is C2 and then its own code.
    const bool is_c1 = text.ends_with('\xc2') && code < 0xa0;
    if (is_c1) text.pop_back();
    if (is_c1 || code == kDelete) {
      text += fmt::format("\\u{:04x}", code);
    } else {
      text += byte;
    }
  }
  return text;
}

std::size_t size_in_result(const std::string& text) { return wire::json_string(text).size(); }

Json cut_down(const Json& value, Cut cut) {
  if (value.is_string()) {
    const auto& text = value.get_ref<const std::string&>();
    if (text.size() <= cut.text_bytes) return value;
    std::size_t end = cut.text_bytes;
    while (wire::continues_character(text[end])) --end;
    return text.substr(0, end) + "…";
  }
  if (!value.is_structured()) return value;
  Json kept(value.type());
  if (cut.depth == 0) return kept;
  --cut.depth;
  for (const auto& [key, member] : value.items()) {
    if (kept.size() == cut.items + (value.is_object() ? kKeptMembers : 0)) break;
    if (value.is_array()) {
      kept.push_back(cut_down(member, cut));
    } else if (wire::printable(key, kKeptTextBytes) == key) {
      kept[key] = cut_down(member, cut);
    }
  }
  return kept;
}

// A transcript that is shortened must not say that it is complete.
void mark_as_clipped(Json& holder) {
  if (!at(holder, "integrity").is_object()) return;
  Json& integrity = holder["integrity"];
  if (integrity["complete"] == true) integrity.update({{"complete", false}, {"warning", "clipped"}});
}

// Long texts go first, since a row that is missing altogether is easier to overlook.
Json shortened(Json value, std::size_t room, bool text_is_whole) {
  value["shortened"] = {{"textIsWhole", text_is_whole},
                        {"reason",
                         "It was over the Runner's limits for a result. Ask for fewer rows if the tool has a limit; "
                         "the Orca CLI itself gives it whole."}};
  mark_as_clipped(value);
  if (at(value, "result").is_object()) mark_as_clipped(value["result"]);
  Cut cut;
  while (true) {
    Json candidate = cut_down(value, cut);
    if (!webcodex::check_json_limits(candidate, room)) return candidate;
    if (cut.text_bytes / 2 >= kKeptTextBytes && sdk::to_text(candidate).size() > room) {
      cut.text_bytes /= 2;
    } else if (cut.items > 0) {
      cut.items /= 2;
    } else {
      --cut.depth;
    }
  }
}

}  // namespace

bool fits_in_reply(const Json& value) { return !webcodex::check_json_limits(value, kRoom); }

Reply reply_with(const Json& value) {
  const std::string see_structured = "The result is too large to give twice. See structuredContent.";
  std::string text = text_of(value);
  const std::size_t text_size = size_in_result(text);
  if (fits_in_reply(value)) return {text_size + sdk::to_text(value).size() <= kRoom ? text : see_structured, value};
  // Text has no limit on its values or depth.
  if (text_size + kRoomForOutline <= kRoom)
    return {std::move(text), shortened(value, kRoom - text_size, /*text_is_whole=*/true)};
  return {see_structured, shortened(value, kRoom, /*text_is_whole=*/false)};
}

sdk::ToolFailure to_tool_failure(const Failure& failure) {
  const std::string message = wire::printable(failure.what(), kMaxMessageBytes);
  const std::string text = failure.code + ": " + message;
  Json value = failure.details;
  value.update({{"ok", false}, {"code", failure.code}, {"message", message}});
  const std::size_t room = kRoom - size_in_result(text);
  if (webcodex::check_json_limits(value, room)) value = shortened(value, room, /*text_is_whole=*/false);
  return sdk::ToolFailure(text, value);
}

}  // namespace plugboard::orca
