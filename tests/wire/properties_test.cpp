#include <gtest/gtest.h>
#include <nlohmann/json.hpp>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>

#include "plugboard/wire/byte_block.hpp"
#include "plugboard/wire/json_members.hpp"
#include "plugboard/wire/json_tree.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/own_request.hpp"
#include "wire/decode.hpp"

namespace plugboard::wire {
namespace {

using namespace std::string_literals;
using Strings = std::vector<std::string>;

std::size_t below(std::size_t limit) { return *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, limit)); }

std::string one_of(const Strings& choices) { return choices[below(choices.size())]; }

std::string any_space() { return one_of({"", "", "", " ", "\t", "\r\n"}); }

std::string any_string() {
  std::string text = "\"";
  for (std::size_t parts = below(5); parts > 0; --parts) {
    text += one_of(
        {"a", " ", "é", "😀", "\\n", "\\\"", "\\\\", "\\u0041", "\\ud83d\\ude00", "{[,:]}", "sixteen or more bytes"});
  }
  return text + '"';
}

std::string any_json(int depth = 3) {
  const std::size_t kind = below(depth > 0 ? 5 : 3);
  if (kind == 0) return one_of({"null", "true", "false"});
  if (kind == 1)
    return one_of({"0", "-0", "17", "-2.50", "1e5", "1E-5", "9007199254740993", "123456789012345678901234567890"});
  if (kind == 2) return any_string();
  std::string text = kind == 3 ? "[" : "{";
  for (std::size_t left = below(4); left > 0; --left) {
    if (kind == 4) text += any_space() + any_string() + any_space() + ":";
    text += any_space() + any_json(depth - 1) + any_space() + (left > 1 ? "," : "");
  }
  return text + (kind == 3 ? "]" : "}");
}

std::string damaged(std::string bytes) {
  for (std::size_t edits = below(3); edits > 0; --edits) {
    const std::string part =
        one_of({"", "\"", "\\", ",", "}", "]", "e", "0", "-", ".", "\n", "\r", "\xff", "\xc3", "\0"s, "\\ud83d"});
    const std::size_t place = below(bytes.size() + 1);
    bytes.replace(place, below(2), part);
  }
  return bytes;
}

Strings any_split(std::string_view bytes) {
  Strings chunks;
  const std::size_t longest = 1 + below(40);
  for (; !bytes.empty(); bytes.remove_prefix(chunks.back().size()))
    chunks.emplace_back(bytes.substr(0, 1 + below(longest)));
  return chunks;
}

MessageKind any_kind() { return static_cast<MessageKind>(1 + below(3)); }

Framing any_framing() { return static_cast<Framing>(below(4)); }

RC_GTEST_PROP(WireProperty, AnySplitOfAStreamGivesTheSameMessages, ()) {
  const Framing framing = any_framing();
  std::string stream;
  for (std::size_t left = below(6); left > 0; --left) {
    stream += encode_frame(framing, any_kind(), compact(any_json()));
  }
  stream = damaged(stream);
  const std::size_t limit = 1 + below(200);
  RC_ASSERT(decode(framing, any_split(stream), limit) == decode(framing, {stream}, limit));
}

std::string encode_as(MessageKind kind, const std::string& id, const std::string& method, const std::string& value) {
  if (kind == MessageKind::request) return encode_request(id, method, value);
  if (kind == MessageKind::response) return encode_result(id, value);
  return encode_notification(method, value);
}

RC_GTEST_PROP(WireProperty, EncodeThenDecodeIsTheIdentity, ()) {
  const Framing framing = any_framing();
  const std::string id = any_string();
  const std::string method = JsonView(any_string()).string();
  const std::string value = compact(any_json());
  const auto kind = any_kind();
  const std::string payload = encode_as(kind, id, method, value);

  Strings log = decode(framing, any_split(encode_frame(framing, kind, payload)), 1 << 20);
  if (framing == Framing::values) std::erase(log, ":");  // The line end after a value reads as a blank line.
  RC_ASSERT(log ==
            Strings{(framing == Framing::typed_frames ? std::to_string(static_cast<int>(kind)) : "") + ":" + payload});
  Envelope envelope;
  RC_ASSERT(!parse_envelope(payload, {}, envelope));
  RC_ASSERT(envelope.kind() == kind);
  RC_ASSERT(envelope.id.raw() == (kind == MessageKind::notification ? "" : id));
  RC_ASSERT(envelope.method.string() == (kind == MessageKind::response ? "" : method));
  RC_ASSERT(envelope.params.raw_or(envelope.result.raw()) == value);
}

// The differences are those that docs/architecture.md lists.
RC_GTEST_PROP(WireProperty, TheScannerAgreesWithNlohmann, ()) {
  const std::string text = damaged(any_json());
  const bool is_accepted = is_valid_json(text);
  if (text.find('\0') != std::string::npos) {
    RC_ASSERT(!is_accepted);
  } else {
    RC_ASSERT(nlohmann::json::accept(text) == (is_accepted && !find_unportable(text)));
  }
}

// Long strings are read 64 bytes at a time, so escapes and runs of backslashes must fall across those bounds.
RC_GTEST_PROP(WireProperty, LongStringsAreReadAsNlohmannReadsThem, ()) {
  const Strings usual{"n", "u", " ", R"(\\)", R"(\\\\\\)", R"(\")", R"(\n)", R"(\t)", R"(\r)", "]"};
  const Strings rare{R"(\/)", R"(\b)", R"(\u00e9)", "é", std::string(70, 'x'), std::string(130, '\\')};
  std::string body;
  for (std::size_t parts = below(200); parts > 0; --parts) body += one_of(below(60) == 0 ? rare : usual);
  for (std::size_t shift = 0; shift < 4; ++shift) {
    const std::string text =
        R"(["\n)" + std::string(shift, 'x') + damaged(body) + R"(", ")" + std::string(70, ' ') + "\"]";
    if (text.find('\0') != std::string::npos) continue;
    const bool is_sound = nlohmann::json::accept(text);
    RC_ASSERT(is_sound == !scan(text, {.portable = true}));
    if (is_sound)
      RC_ASSERT(JsonView(text).elements().at(0).string() == nlohmann::json::parse(text)[0].get<std::string>());
  }
}

RC_GTEST_PROP(WireProperty, TheScannerFindsTheDuplicatesThatNlohmannDrops, ()) {
  std::string text = "{";
  const std::size_t members = 1 + below(30);
  for (std::size_t i = 1; i <= members; ++i) text += any_string() + (i < members ? ":0," : ":0}");
  RC_ASSERT(!scan(text, {.unique_keys = true}) == (nlohmann::json::parse(text).size() == members));
}

nlohmann::json rebuilt(JsonView value) {
  if (value.is_string()) return value.string();
  if (!value.is_array() && !value.is_object()) return nlohmann::json::parse(value.raw());
  nlohmann::json tree = value.is_array() ? nlohmann::json::array() : nlohmann::json::object();
  for (const JsonView element : value.elements()) tree.push_back(rebuilt(element));
  for (const auto& [key, member] : value.members()) tree[key.string()] = rebuilt(value[key.string()]);
  return tree;
}

RC_GTEST_PROP(WireProperty, ViewsAndCompactionKeepTheMeaning, ()) {
  const std::string text = any_json();
  RC_ASSERT(rebuilt(JsonView(text)).dump() == nlohmann::json::parse(text).dump());
  RC_ASSERT(nlohmann::json::parse(compact(text)).dump() == nlohmann::json::parse(text).dump());
  std::string in_place = text;
  make_compact(in_place);
  RC_ASSERT(in_place == compact(text));
}

RC_GTEST_PROP(WireProperty, TreesAreThoseOfNlohmann, ()) {
  const std::string text = any_json();
  const nlohmann::json expected = nlohmann::json::parse(text);
  RC_ASSERT(to_tree(JsonView(text)).dump() == expected.dump());
  RC_ASSERT(to_text(expected) == expected.dump());
}

RC_GTEST_PROP(WireProperty, AnyBytesAreEscapedAsNlohmannEscapesThem, ()) {
  std::string bytes;
  for (std::size_t parts = below(2) == 0 ? below(10) : below(3000); parts > 0; --parts)
    bytes += below(4) == 0 ? std::string(1, static_cast<char>(below(128))) : one_of({"a", "é", "😀", "\"", "\\"});
  RC_ASSERT(JsonView(json_string(bytes)).string() == bytes);
  bytes = damaged(bytes);
  RC_ASSERT(json_string(bytes) == nlohmann::json(bytes).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

RC_GTEST_PROP(WireProperty, AStringEqualsOnlyItsDecodedText, ()) {
  const std::string one = any_string();
  const std::string text = JsonView(one).string();
  RC_ASSERT(JsonView(one).equals(text));
  for (const std::string& other : {JsonView(any_string()).string(), one.substr(1, one.size() - 2), text + "a"})
    RC_ASSERT(JsonView(one).equals(other) == (other == text));
}

RC_GTEST_PROP(WireProperty, OurOwnRequestIsSlicedAsAScanSlicesIt, ()) {
  const std::string id = one_of({"1", "12345", R"("h:7")"});
  const std::string params = below(4) == 0 ? "" : any_space() + any_json() + any_space();
  const std::string payload = encode_request(id, JsonView(any_string()).string(), params);
  Envelope scanned;
  RC_ASSERT(!parse_envelope(payload, {}, scanned));
  const Envelope sliced = slice_own_request(payload, id.size(), params.size());
  for (const auto member : {&Envelope::whole, &Envelope::jsonrpc, &Envelope::id, &Envelope::method, &Envelope::params})
    RC_ASSERT((sliced.*member).raw() == (scanned.*member).raw());
}

// ci/neon does as much for arm64.
RC_GTEST_PROP(WireProperty, ThisProcessorsBlocksAreThePortableOnes, ()) {
  std::string bytes;
  const std::size_t values = below(2) == 0 ? 128 : 256;
  while (bytes.size() < kBlockBytes) bytes += static_cast<char>(below(values));
  const ByteBlock block(bytes.data());
  const PortableBlock portable(bytes.data());
  RC_ASSERT(block.where(IsSpecialInString()) == portable.where(IsSpecialInString()));
  RC_ASSERT(block.where(IsBracket()) == portable.where(IsBracket()));
  RC_ASSERT(block.is_ascii() == portable.is_ascii());
}

}  // namespace
}  // namespace plugboard::wire
