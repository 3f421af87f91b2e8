#include "plugboard/wire/json_writer.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "plugboard/wire/byte_search.hpp"
#include "plugboard/wire/string_tracker.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::wire {
namespace {

// Room for a few small members after a large one, so that they do not make the text move.
constexpr std::size_t kSpareBytes = 256;

void make_room(std::string& out, std::size_t bytes) {
  if (out.capacity() - out.size() < bytes) out.reserve(out.size() + bytes + kSpareBytes);
}

// Gives `take` each stretch of `json` that lies between the white space of its tokens.
template <typename Take>
void for_each_run(std::string_view json, Take take) {
  const auto is_space = [](auto byte) { return (byte == ' ') | (byte == '\n') | (byte == '\r') | (byte == '\t'); };
  StringTracker tracker;
  std::size_t run = 0;
  for (std::size_t start = 0; start < json.size(); start += kBlockBytes) {
    const BlockOfText block(json, start);
    for (std::uint64_t left = block.where(is_space) & ~tracker.strings_in(block); left != 0; left &= left - 1) {
      const std::size_t space = start + static_cast<std::size_t>(std::countr_zero(left));
      if (space > run) take(json.substr(run, space - run));
      run = space + 1;
    }
  }
  take(json.substr(run));
}

// For each byte that a string cannot hold, the letter of its escape, if it has a short one.
constexpr auto kLetterOfEscape = [] {
  std::array<char, 128> letters{};
  letters['"'] = '"';
  letters['\\'] = '\\';
  letters['\b'] = 'b';
  letters['\f'] = 'f';
  letters['\n'] = 'n';
  letters['\r'] = 'r';
  letters['\t'] = 't';
  return letters;
}();

// There must be room for six bytes for each of `text`.
char* put_escaped(char* out, std::string_view text) {
  const char* at = text.data();
  const char* const end = at + text.size();
  ByteFinder<IsSpecialInString> specials(at, end);
  for (const char* next = nullptr; (next = specials.next(at)) != end; at = next + 1) {
    out = copy_run(at, next, end, out);
    const auto byte = static_cast<unsigned char>(*next);
    *out++ = '\\';
    if (kLetterOfEscape[byte] != '\0') {
      *out++ = kLetterOfEscape[byte];
    } else {
      out = fmt::format_to(out, "u{:04x}", byte);
    }
  }
  return std::copy(at, end, out);
}

[[gnu::noinline]] void append_escaped(std::string& out, std::string_view text) {
  constexpr std::size_t kPieceBytes = 2048;
  make_room(out, text.size() + text.size() / 4);
  out += '"';
  std::array<char, 6 * kPieceBytes> escaped;
  for (std::size_t done = 0; done < text.size(); done += kPieceBytes) {
    const char* const end = put_escaped(escaped.data(), text.substr(done, kPieceBytes));
    out.append(escaped.data(), static_cast<std::size_t>(end - escaped.data()));
  }
  out += '"';
}

}  // namespace

void append_json_string(std::string& out, std::string_view text) {
  unsigned high_bits = 0;
  const char* const end = text.data() + text.size();
  if (find_string_special(text.data(), end, high_bits) == end && high_bits == 0) {
    make_room(out, text.size() + 2);
    out += '"';
    out += text;
    out += '"';
  } else if (!find_invalid_utf8(text)) {
    append_escaped(out, text);
  } else {
    out += nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }
}

std::string json_string(std::string_view text) {
  std::string out;
  append_json_string(out, text);
  return out;
}

void append_compact(std::string& out, std::string_view json) {
  make_room(out, json.size());
  for_each_run(json, [&out](std::string_view run) { out += run; });
}

void make_compact(std::string& json) {
  char* end = json.data();
  for_each_run(json, [&end](std::string_view run) {
    if (end != run.data()) std::memmove(end, run.data(), run.size());
    end += run.size();
  });
  json.resize(static_cast<std::size_t>(end - json.data()));
}

std::string compact(std::string_view json) {
  std::string out;
  append_compact(out, json);
  return out;
}

std::string with_strings(JsonView json, const std::function<std::string(std::string)>& change) {
  std::string edited;
  std::string_view rest = json.raw();
  for (std::size_t quote = rest.find('"'); quote != std::string_view::npos; quote = rest.find('"')) {
    const char* const end = rest.data() + rest.size();
    const JsonView token({rest.data() + quote, skip_string(rest.data() + quote, end)});
    edited += rest.substr(0, quote);
    rest.remove_prefix(quote + token.raw().size());
    const char* const next = skip_space(rest.data(), end);
    const std::string text = token.string();
    const bool is_key = next != end && *next == ':';
    const std::string changed = is_key ? text : change(text);
    edited += changed == text ? std::string(token.raw()) : json_string(changed);
  }
  return edited.append(rest);
}

std::string& ObjectWriter::begin_member(std::string_view key) {
  if (text_.size() > 1) text_ += ',';
  append_json_string(text_, key);
  text_ += ':';
  return text_;
}

ObjectWriter& ObjectWriter::string(std::string_view key, std::string_view text) {
  append_json_string(begin_member(key), text);
  return *this;
}

ObjectWriter& ObjectWriter::integer(std::string_view key, std::int64_t value) {
  begin_member(key) += std::to_string(value);
  return *this;
}

ObjectWriter& ObjectWriter::boolean(std::string_view key, bool value) {
  begin_member(key) += value ? "true" : "false";
  return *this;
}

ObjectWriter& ObjectWriter::json(std::string_view key, std::string_view json) {
  if (!json.empty()) append_compact(begin_member(key), json);
  return *this;
}

ObjectWriter& ObjectWriter::verbatim(std::string_view key, std::string_view json) {
  if (json.empty()) return *this;
  make_room(begin_member(key), json.size());
  text_ += json;
  return *this;
}

ObjectWriter& ObjectWriter::member(const JsonMember& copied) {
  make_room(text_, copied.key.raw().size() + copied.value.raw().size() + 2);
  if (text_.size() > 1) text_ += ',';
  text_ += copied.key.raw();
  text_ += ':';
  text_ += copied.value.raw();
  return *this;
}

std::string ObjectWriter::finish() {
  text_ += '}';
  return std::move(text_);
}

std::string& ArrayWriter::begin_element() {
  if (text_.size() > 1) text_ += ',';
  return text_;
}

ArrayWriter& ArrayWriter::string(std::string_view text) {
  append_json_string(begin_element(), text);
  return *this;
}

ArrayWriter& ArrayWriter::json(std::string_view json) {
  append_compact(begin_element(), json);
  return *this;
}

std::string ArrayWriter::finish() {
  text_ += ']';
  return std::move(text_);
}

}  // namespace plugboard::wire
