#include <algorithm>

#include <nlohmann/json.hpp>

#include "plugboard/fuzz/targets.hpp"
#include "plugboard/wire/encodings.hpp"
#include "plugboard/wire/framing.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::fuzz {
namespace {

using namespace wire;
using nlohmann::json;

constexpr std::size_t kFrameLimit = 300;

struct Decoded {
  std::vector<std::string> log;
  std::string reencoded;
  bool operator==(const Decoded&) const = default;
};

Decoded decode(Framing framing, const std::vector<std::string_view>& chunks) {
  FrameDecoder decoder(framing, kFrameLimit);
  Decoded decoded;
  for (std::string_view chunk : chunks) {
    while (!chunk.empty()) {
      const auto event = decoder.next(chunk);
      require(decoder.unfinished().size() <= kFrameLimit + kFrameHeaderBytes);
      if (const auto* finding = std::get_if<Finding>(&event)) decoded.log.emplace_back(finding->code);
      const auto* const frame = std::get_if<Frame>(&event);
      if (!frame) continue;
      require(frame->payload.size() <= kFrameLimit);
      decoded.log.push_back("frame " + std::string(frame->payload));
      decoded.reencoded +=
          encode_frame(framing, frame->kind.value_or(MessageKind::request), std::string(frame->payload));
    }
  }
  if (const auto finding = decoder.finish()) decoded.log.emplace_back(finding->code);
  return decoded;
}

void any_chunking_gives_the_same(Framing framing, std::string_view input) {
  const Decoded whole = decode(framing, {input});
  require(whole == decode(framing, chunks_of(input)));
  if (has_header(framing)) require(input.starts_with(whole.reencoded));
}

// The value again, written from its view.
std::string rewritten(JsonView value) {
  if (value.is_string()) return json_string(value.string());
  if (value.is_array()) {
    ArrayWriter array;
    for (const JsonView element : value.elements()) {
      if (element.is_string()) {
        array.string(element.string());
      } else {
        array.json(rewritten(element));
      }
    }
    return array.finish();
  }
  if (!value.is_object()) return std::string(value.raw());
  ObjectWriter object;
  for (const auto& [key, member] : value.members()) {
    if (member.is_boolean()) {
      object.boolean(key.string(), member.is_true());
    } else {
      object.json(key.string(), rewritten(member));
    }
  }
  return object.finish();
}

std::size_t count_members(JsonView value) {
  std::size_t count = 0;
  for (const JsonView element : value.elements()) count += count_members(element);
  for (const auto& member : value.members()) count += 1 + count_members(member.value);
  return count;
}

std::size_t count_members(const json& value) {
  std::size_t count = value.is_object() ? value.size() : 0;
  if (!value.is_structured()) return count;
  for (const json& child : value) count += count_members(child);
  return count;
}

std::string encoded_again(const Envelope& message) {
  const std::string_view id = message.id.raw();
  const std::string method = message.method.string();
  if (message.kind() == MessageKind::request) return encode_request(id, method, message.params.raw());
  if (message.kind() == MessageKind::notification) return encode_notification(method, message.params.raw());
  if (message.result.present()) return encode_result(id, message.result.raw());
  const auto [code, text, data] = message.error.pick("code", "message", "data");
  return encode_error(id, error_object(*code.integer(), text.string(), data.raw()));
}

void text_stays_text(std::string_view bytes) {
  const std::string line = printable(bytes, 64);
  require(!find_invalid_utf8(line) &&
          std::ranges::none_of(line, [](unsigned char c) { return c < 0x20 || c == 0x7f; }));
  require(printable_lines(bytes).find('\x1b') == std::string::npos);
  require(is_valid_json(json_string(bytes)));
  require(position_of(bytes, bytes.size()).line == 1 + static_cast<std::size_t>(std::ranges::count(bytes, '\n')));
  require(from_base64(to_base64(bytes)) == bytes);
  if (const auto decoded = from_base64(bytes)) require(to_base64(*decoded) == bytes);
}

}  // namespace

void typed_frames(std::string_view input) { any_chunking_gives_the_same(Framing::typed_frames, input); }

void counted_frames(std::string_view input) { any_chunking_gives_the_same(Framing::counted_frames, input); }

void lines(std::string_view input) {
  any_chunking_gives_the_same(Framing::lines, input);
  any_chunking_gives_the_same(Framing::values, input);
}

// The differences from nlohmann/json are those that docs/architecture.md lists.
void scanner(std::string_view input) {
  text_stays_text(input);
  const auto finding = scan(input);
  if (finding) require(finding->offset <= input.size());
  if (finding && (finding->code == findings::kTooDeep || finding->code == findings::kByteOrderMark)) return;
  if (input.find('\0') != std::string_view::npos) return require(finding.has_value());
  const bool portable = !finding && !find_unportable(input);
  require(json::accept(input) == portable);
  require(!scan(input, {.portable = true}) == portable);
  if (!portable) return;

  const json tree = json::parse(input);
  const JsonView view(input);
  require(json::parse(compact(input)) == tree && json::parse(rewritten(view)) == tree);
  require(same_value(view, JsonView(rewritten(view))));
  require(!scan(input, {.unique_keys = true}) == (count_members(view) == count_members(tree)));
  if (tree.is_number_integer() && view.integer()) require(tree == *view.integer());
  if (tree.is_number_float() && view.number()) require(tree == *view.number());
}

void envelopes(std::string_view input) {
  Envelope message;
  if (parse_envelope(input, {.portable = true}, message)) return;
  const json tree = json::parse(input);
  const std::pair<const char*, JsonView> members[] = {{"jsonrpc", message.jsonrpc}, {"id", message.id},
                                                      {"method", message.method},   {"params", message.params},
                                                      {"result", message.result},   {"error", message.error}};
  for (const auto& [key, slice] : members)
    require(slice.present() ? tree.at(key) == json::parse(slice.raw()) : !tree.contains(key));
  if (const auto finding = check_plain_jsonrpc(message)) return require(finding->offset.value_or(0) < input.size());

  const std::string again = encoded_again(message);
  Envelope second;
  require(!parse_envelope(again, {}, second) && !check_plain_jsonrpc(second));
  require(second.kind() == message.kind() && second.id.raw() == message.id.raw() &&
          second.method.equals(message.method.string()) == message.method.present());
}

}  // namespace plugboard::fuzz
