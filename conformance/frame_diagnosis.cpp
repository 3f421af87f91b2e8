#include "plugboard/conformance/frame_diagnosis.hpp"

#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include "plugboard/conformance/signs.hpp"
#include "plugboard/wire/framing.hpp"
#include "plugboard/wire/scanner.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::conformance {
namespace {

struct Hint {
  std::string_view text;
  std::string_view sign = {};
};

wire::Finding wrong_length(std::size_t announced, std::string_view json) {
  Hint hint;
  if (announced == json.size() + 1) hint = {"; it seems to count the type byte", signs::kCountsTypeByte};
  if (announced == json.size() + wire::kFrameHeaderBytes) hint = {"; it seems to count the header"};
  if (announced < json.size() && announced >= wire::count_characters(json))
    hint = {"; it seems to count characters", signs::kCountsCharacters};
  return {
      kWrongLength,
      fmt::format("a frame announces {} bytes of payload, but its JSON has {}{}", announced, json.size(), hint.text),
      std::nullopt, std::string(hint.sign)};
}

// Without backslashes and with hex digits in lower case, so that an escape reads the same however it was written.
std::string with_escapes_flattened(std::string_view json) {
  std::string text;
  for (const char byte : json) {
    if (byte == '\\') continue;
    text += byte >= 'A' && byte <= 'F' ? static_cast<char>(byte - 'A' + 'a') : byte;
  }
  return text;
}

}  // namespace

bool is_meant_as_message(std::string_view text) {
  return boost::contains(text, "jsonrpc") || (boost::contains(text, R"("id")") && boost::contains(text, R"("result")"));
}

std::optional<wire::Finding> diagnose_short_text(std::string_view bytes) {
  const std::size_t start = bytes.find('\0');
  if (start == 0 || start >= wire::kFrameHeaderBytes || bytes.size() <= start + wire::kFrameHeaderBytes)
    return std::nullopt;
  const std::string_view from_type = bytes.substr(start + wire::kFrameHeaderBytes - 1);
  const bool has_frame_type = from_type[0] >= 1 && from_type[0] <= 3;
  if (!has_frame_type || from_type[1] != '{') return std::nullopt;
  return wire::Finding{wire::findings::kTextOnStdout,
                       "where a frame's length should be, there is text: " + wire::quote(bytes.substr(0, start))};
}

std::optional<wire::Finding> diagnose_bad_payload(std::string_view payload, std::string_view following) {
  const std::string bytes = std::string(payload).append(following);
  const auto finding = wire::scan(bytes);
  const std::string_view json = std::string_view(bytes).substr(0, finding ? finding->offset.value_or(0) : bytes.size());
  if (json.size() == payload.size() || !wire::is_valid_json(json)) return std::nullopt;
  // Past a payload that is too long comes the next header, which starts with 0. Anything else is plain bad JSON.
  if (json.size() < payload.size() && payload[json.size()] != '\0') return std::nullopt;
  return wrong_length(payload.size(), json);
}

wire::Finding diagnose_bad_line(const wire::Finding& finding, std::string_view line, std::string_view following) {
  const std::string_view text = wire::JsonView(line).raw();
  const auto stray = [&](std::string_view what) {
    return wire::Finding{wire::findings::kTextOnStdout, fmt::format("it wrote {}: {}", what, wire::quote(line))};
  };
  if (finding.code == wire::findings::kByteOrderMark) return finding;
  if (text.starts_with("Content-Length")) return stray("a header, though this dialect has only lines");
  if (!text.starts_with('{')) {
    const bool is_batch_or_quoted = text.starts_with("[{") || text.starts_with("\"{");
    return is_batch_or_quoted && is_meant_as_message(text) ? finding : stray("text that is no message");
  }
  if (finding.code == wire::findings::kBadVersion) {
    const auto [version, id, method, params, result, error] =
        wire::JsonView(line).pick("jsonrpc", "id", "method", "params", "result", "error");
    const bool is_message = version.present() ||
                            (id.present() && (method.present() || result.present() || error.present())) ||
                            (method.present() && params.present());
    return is_message ? finding : stray("JSON that is no message");
  }
  if (finding.code != wire::findings::kBadJson) return finding;
  const std::size_t end = std::min(finding.offset.value_or(0), line.size());
  if (line.substr(end).starts_with('{') && wire::is_valid_json(line.substr(0, end)))
    return {kLineEnded, "two messages share a line", end};
  // Only JSON that is sound as far as the line goes can go on.
  if (end < line.size()) return is_meant_as_message(line) ? finding : stray("text that is no message");
  const auto further_on = wire::scan(fmt::format("{}\n{}", line, following.substr(0, 200)));
  const bool goes_on = text == "{" || !further_on || (!following.empty() && further_on->offset > line.size() + 2);
  return goes_on ? wire::Finding{kOneLine, "a message goes on past the end of its line", line.size()} : finding;
}

wire::Finding with_bad_token_named(wire::Finding finding, std::string_view payload) {
  const std::string_view rest = payload.substr(std::min(finding.offset.value_or(0), payload.size()));
  if (rest.starts_with("NaN") || rest.starts_with("Infinity") || rest.starts_with("-Infinity")) {
    finding.message = "it writes NaN or Infinity, which JSON does not have";
    finding.detail = signs::kNotFinite;
  }
  return finding;
}

std::optional<wire::Finding> diagnose_unfinished_frame(wire::Framing framing, std::string_view bytes) {
  if (!has_header(framing) && bytes.starts_with('{') && wire::is_valid_json(bytes))
    return wire::Finding{kLineEnded, "no line end follows a message", bytes.size()};
  if (!has_header(framing) || bytes.size() <= wire::kFrameHeaderBytes) return std::nullopt;
  const std::string_view json = bytes.substr(wire::kFrameHeaderBytes);
  if (!wire::is_valid_json(json)) return std::nullopt;
  return wrong_length(wire::announced_payload(framing, bytes), json);
}

std::optional<wire::Finding> diagnose_garbled_text(std::string_view response) {
  constexpr Hint kOneByte{"UTF-8 was read as a one-byte code page", signs::kReadAsCodePage};
  constexpr Hint kAscii{"its bytes outside ASCII were each replaced", signs::kReadAsAscii};
  constexpr Hint kQuestionMarks{"what lies outside a code page was replaced with ?", signs::kQuestionMarks};
  // What becomes of "séance-", as it is or as JSON escapes it.
  constexpr std::pair<std::string_view, Hint> kGarbled[] = {{"Ã©ance", kOneByte},
                                                            {"u00c3u00a9ance", kOneByte},
                                                            {"├⌐ance", kOneByte},
                                                            {"u251cu2310ance", kOneByte},
                                                            {"├®ance", kOneByte},
                                                            {"u251cu00aeance", kOneByte},
                                                            {"s?ance-?", kQuestionMarks},
                                                            {"s??ance-?", kQuestionMarks},
                                                            {"udcc3udca9ance", kAscii},
                                                            {"\ufffd\ufffdance-\ufffd", kAscii},
                                                            {"ufffdufffdance-ufffd", kAscii}};
  if (!boost::contains(response, "ance")) return std::nullopt;
  const std::string text = with_escapes_flattened(response);
  for (const auto& [garbled, how] : kGarbled) {
    if (!boost::contains(text, garbled)) continue;
    const std::size_t at = response.find("ance-");
    return wire::Finding{kNonAsciiText, fmt::format("it was sent \"séance\", and repeats it garbled: {}", how.text),
                         at == std::string_view::npos ? std::nullopt : std::optional(at), std::string(how.sign)};
  }
  return std::nullopt;
}

}  // namespace plugboard::conformance
