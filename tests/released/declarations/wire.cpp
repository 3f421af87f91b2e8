#include "declarations/checks.hpp"

// checks.hpp says how to read this file.

#include "plugboard/wire/byte_search.hpp"
void wire_byte_search_hpp() {
  using namespace wire;
  function<bool(char)>(&wire::is_json_space);
  function<bool(char)>(&wire::is_digit);
  function<bool(char)>(&wire::is_hex_digit);
  function<const char*(const char*, const char*)>(&wire::skip_space);
  function<const char*(const char*, const char*, unsigned int&)>(&wire::find_string_special);
  function<std::uint64_t(std::uint64_t)>(&wire::escape_starts);
  function<const char*(const char*, const char*, unsigned int&)>(&wire::skip_common_escapes);
  function<const char*(const char*, const char*)>(&wire::skip_string);
}

#include "plugboard/wire/encodings.hpp"
void wire_encodings_hpp() {
  using namespace wire;
  function<string(string_view)>(&wire::to_base64);
  function<optional<string>(string_view)>(&wire::from_base64);
  function<string(string_view)>(&wire::sha256);
  function<string(std::chrono::system_clock::time_point)>(&wire::iso_time);
}

#include "plugboard/wire/finding.hpp"
void wire_finding_hpp() {
  using namespace wire;
  static_assert(
      aggregate<wire::Finding>(FIELD(code, string_view), FIELD(message, string), FIELD(offset, optional<size_t>)));
  static_assert(is<string_view>(wire::findings::kTextOnStdout, "framing/no-stray-text"));
  static_assert(is<string_view>(wire::findings::kLengthNotPositive, "framing/length-positive"));
  static_assert(is<string_view>(wire::findings::kLengthByteOrder, "framing/length-big-endian"));
  static_assert(is<string_view>(wire::findings::kTooLarge, "framing/size-limit"));
  static_assert(is<string_view>(wire::findings::kUnknownFrameType, "framing/type-known"));
  static_assert(is<string_view>(wire::findings::kCutShort, "framing/complete-at-exit"));
  static_assert(is<string_view>(wire::findings::kBadJson, "json/well-formed"));
  static_assert(is<string_view>(wire::findings::kBadUtf8, "json/utf-8"));
  static_assert(is<string_view>(wire::findings::kByteOrderMark, "json/no-bom"));
  static_assert(is<string_view>(wire::findings::kDuplicateKey, "json/unique-keys"));
  static_assert(is<string_view>(wire::findings::kTooDeep, "json/nesting-limit"));
  static_assert(is<string_view>(wire::findings::kHugeNumber, "json/portable-numbers"));
  static_assert(is<string_view>(wire::findings::kLoneSurrogate, "json/portable-strings"));
  static_assert(is<string_view>(wire::findings::kNotAnObject, "jsonrpc/single-object"));
  static_assert(is<string_view>(wire::findings::kBadVersion, "jsonrpc/version"));
  static_assert(is<string_view>(wire::findings::kBadId, "jsonrpc/id/valid"));
  static_assert(is<string_view>(wire::findings::kBadMethod, "jsonrpc/method/valid"));
  static_assert(is<string_view>(wire::findings::kBadParams, "jsonrpc/params/valid"));
  static_assert(is<string_view>(wire::findings::kResultOrError, "jsonrpc/response/result-or-error"));
  static_assert(is<string_view>(wire::findings::kBadError, "jsonrpc/response/error-shape"));
  static_assert(is<string_view>(wire::findings::kUnknownId, "jsonrpc/response/known-id"));
  static_assert(is<string_view>(wire::findings::kAnsweredTwice, "jsonrpc/response/only-once"));
  static_assert(is<string_view>(wire::findings::kUnexpectedMessage, "jsonrpc/nothing-unasked"));
  static_assert(copyable<Finding>);
}

#include "plugboard/wire/json_view.hpp"
void wire_json_view_hpp() {
  using namespace wire;
  enumerators(wire::JsonKind::absent, wire::JsonKind::null, wire::JsonKind::boolean, wire::JsonKind::number,
              wire::JsonKind::string, wire::JsonKind::array, wire::JsonKind::object);
  function<string_view(JsonKind)>(&wire::describe);
  constructor<wire::JsonView>();
  constructor<wire::JsonView, string_view>();
  method<string_view() const>(&JsonView::raw);
  method<string_view(string_view) const>(&JsonView::raw_or);
  method<JsonKind() const>(&JsonView::kind);
  method<bool() const>(&JsonView::present, &JsonView::is_null, &JsonView::is_true, &JsonView::is_boolean,
                       &JsonView::is_number, &JsonView::is_string, &JsonView::is_array, &JsonView::is_object,
                       &JsonView::has_value);
  method<string() const>(&JsonView::string);
  method<bool(string_view) const>(&JsonView::equals);
  method<optional<std::int64_t>() const>(&JsonView::integer);
  method<optional<double>() const>(&JsonView::number);
  method<JsonView(string_view) const>(&JsonView::operator[]);
  method<vector<JsonMember>() const>(&JsonView::members);
  method<vector<JsonView>() const>(&JsonView::elements);
  static_assert(aggregate<wire::JsonMember>(FIELD(key, JsonView), FIELD(value, JsonView)));
  function<bool(JsonView, JsonView)>(&wire::same_value);
  function<string(JsonView)>(&wire::describe);
  function<string(string_view, string_view, JsonView)>(&wire::must_be);
  method<std::array<JsonView, 2>(const string&, const string_view&) const>(&JsonView::pick<string, string_view>);
  static_assert(copyable<JsonView, JsonMember>);
}

#include "plugboard/wire/scanner.hpp"
void wire_scanner_hpp() {
  using namespace wire;
  static_assert(aggregate<wire::JsonRules>(FIELD(max_depth, int), FIELD(unique_keys, bool), FIELD(portable, bool)));
  function<optional<Finding>(string_view, JsonRules, std::span<const string_view>, std::span<JsonView>)>(&wire::scan);
  static_assert(requires(string_view text) { wire::scan(text); });
  function<optional<Finding>(string_view)>(&wire::find_unportable);
}

#include "plugboard/wire/envelope.hpp"
void wire_envelope_hpp() {
  using namespace wire;
  enumerators(wire::MessageKind::request, wire::MessageKind::response, wire::MessageKind::notification);
  function<string_view(MessageKind)>(&wire::to_string);
  static_assert(is<int>(wire::error_codes::kParseError, -32700));
  static_assert(is<int>(wire::error_codes::kInvalidRequest, -32600));
  static_assert(is<int>(wire::error_codes::kMethodNotFound, -32601));
  static_assert(is<int>(wire::error_codes::kInvalidParams, -32602));
  static_assert(is<int>(wire::error_codes::kInternalError, -32603));
  static_assert(is<int>(wire::error_codes::kCancelled, -32800));
  static_assert(aggregate<wire::Envelope>(FIELD(whole, JsonView), FIELD(jsonrpc, JsonView), FIELD(id, JsonView),
                                          FIELD(method, JsonView), FIELD(params, JsonView), FIELD(result, JsonView),
                                          FIELD(error, JsonView)));
  method<MessageKind() const>(&Envelope::kind);
  function<optional<Finding>(string_view, JsonRules, Envelope&)>(&wire::parse_envelope);
  function<optional<Finding>(const Envelope&)>(&wire::check_version);
  function<optional<Finding>(const Envelope&)>(&wire::check_result_or_error);
  function<optional<Finding>(const Envelope&)>(&wire::check_addressing);
  function<optional<Finding>(const Envelope&, optional<MessageKind>)>(&wire::check_plain_jsonrpc);
  static_assert(requires(const Envelope& envelope) { wire::check_plain_jsonrpc(envelope); });
  function<Finding(const Envelope&, JsonView, string_view, string)>(&wire::finding_at);
  function<string(string_view, string_view, string_view)>(&wire::encode_request);
  function<string(string_view, string_view)>(&wire::encode_notification);
  function<string(string_view, string_view)>(&wire::encode_result);
  function<string(string_view, string_view)>(&wire::encode_error);
  function<string(std::int64_t, string_view, string_view)>(&wire::error_object);
  static_assert(requires(std::int64_t code, string_view message) { wire::error_object(code, message); });
  function<string(string_view)>(&wire::method_not_found);
  static_assert(static_cast<int>(MessageKind::request) == 1 && static_cast<int>(MessageKind::response) == 2 &&
                static_cast<int>(MessageKind::notification) == 3);
}

#include "plugboard/wire/framing.hpp"
void wire_framing_hpp() {
  using namespace wire;
  enumerators(wire::Framing::typed_frames, wire::Framing::counted_frames, wire::Framing::lines, wire::Framing::values);
  static_assert(is<size_t>(wire::kFrameHeaderBytes, 5));
  function<bool(Framing)>(&wire::has_header);
  static_assert(aggregate<wire::Frame>(FIELD(payload, string_view), FIELD(kind, optional<MessageKind>)));
  function<string(Framing, MessageKind, string)>(&wire::encode_frame);
  function<std::uint32_t(Framing, string_view)>(&wire::announced_payload);
  static_assert(aggregate<FrameDecoder::NeedMore>());
  static_assert(same_as<FrameDecoder::Event, std::variant<FrameDecoder::NeedMore, Frame, Finding>>);
  constructor<wire::FrameDecoder, Framing, size_t>();
  method<FrameDecoder::Event(string_view&)>(&FrameDecoder::next);
  method<optional<Finding>() const>(&FrameDecoder::finish);
  method<string_view() const>(&FrameDecoder::unfinished);
  static_assert(copyable<Frame, FrameDecoder>);
}

#include "plugboard/wire/json_string.hpp"
void wire_json_string_hpp() {
  using namespace wire;
  enumerators(wire::LoneSurrogates::replace, wire::LoneSurrogates::keep);
  function<string(string_view, LoneSurrogates)>(&wire::unescape);
  static_assert(requires(string_view body) { wire::unescape(body); });
  function<optional<size_t>(string_view)>(&wire::find_lone_surrogate);
}

#include "plugboard/wire/json_writer.hpp"
void wire_json_writer_hpp() {
  using namespace wire;
  function<string(string_view)>(&wire::json_string);
  function<void(string&, string_view)>(&wire::append_json_string);
  function<string(string_view)>(&wire::compact);
  function<void(string&, string_view)>(&wire::append_compact);
  method<ObjectWriter&(string_view, string_view)>(&ObjectWriter::string, &ObjectWriter::json, &ObjectWriter::verbatim);
  method<ObjectWriter&(string_view, std::int64_t)>(&ObjectWriter::integer);
  method<ObjectWriter&(string_view, bool)>(&ObjectWriter::boolean);
  method<string()>(&ObjectWriter::finish);
  method<ArrayWriter&(string_view)>(&ArrayWriter::string, &ArrayWriter::json);
  method<string()>(&ArrayWriter::finish);
  static_assert(copyable<ObjectWriter, ArrayWriter>);
}

#include "plugboard/wire/text.hpp"
void wire_text_hpp() {
  using namespace wire;
  static_assert(is<string_view>(wire::kByteOrderMark, "\xef\xbb\xbf"));
  function<string_view(string_view)>(&wire::without_byte_order_mark);
  function<optional<size_t>(string_view)>(&wire::find_invalid_utf8);
  function<string(string_view, size_t)>(&wire::printable);
  static_assert(requires(string_view bytes) { wire::printable(bytes); });
  function<string(string_view, string_view)>(&wire::printable_but);
  function<string(string_view)>(&wire::printable_lines);
  function<string(string_view, size_t)>(&wire::quote);
  static_assert(requires(string_view bytes) { wire::quote(bytes); });
  function<size_t(string_view)>(&wire::count_characters);
  static_assert(aggregate<wire::TextPosition>(FIELD(line, size_t), FIELD(column, size_t)));
  function<TextPosition(string_view, size_t)>(&wire::position_of);
  function<string(string_view, std::span<const string_view>)>(&wire::suggest);
}

#include "plugboard/wire/version.hpp"
void wire_version_hpp() { function<string_view()>(&version); }
