#include "plugboard/wire/json_writer.hpp"

#include <nlohmann/json.hpp>

#include "plugboard/wire/byte_search.hpp"

namespace plugboard::wire {
namespace {

// Room for a few small members after a large one, so that they do not make the text move.
constexpr std::size_t kSpareBytes = 128;

void make_room(std::string& out, std::size_t bytes) {
  if (out.capacity() - out.size() < bytes) out.reserve(out.size() + bytes + kSpareBytes);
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
  const char* run = json.data();
  const char* const end = run + json.size();
  for (const char* at = run; at != end;) {
    if (*at == '"') {
      at = skip_string(at, end);
    } else if (is_json_space(*at)) {
      out.append(run, at);
      at = skip_space(at, end);
      run = at;
    } else {
      ++at;
    }
  }
  out.append(run, end);
}

std::string compact(std::string_view json) {
  std::string out;
  append_compact(out, json);
  return out;
}

std::string with_strings(JsonView json, const std::function<std::string(std::string)>& change) {
  std::string edited;
  std::string_view rest = json.raw();
  for (std::size_t quote = 0; (quote = rest.find('"')) != std::string_view::npos;) {
    const char* const end = rest.data() + rest.size();
    const JsonView token({rest.data() + quote, skip_string(rest.data() + quote, end)});
    edited += rest.substr(0, quote);
    rest.remove_prefix(quote + token.raw().size());
    const char* const next = skip_space(rest.data(), end);
    const std::string text = token.string();
    const std::string changed = next != end && *next == ':' ? text : change(text);
    edited += changed == text ? std::string(token.raw()) : json_string(changed);
  }
  return edited.append(rest);
}

std::string& ObjectWriter::begin_member(std::string_view key) {
  if (text_.size() > 1) text_ += ',';
  append_json_string(text_, key);
  return text_ += ':';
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

std::string ObjectWriter::finish() { return std::move(text_ += '}'); }

std::string& ArrayWriter::begin_element() { return text_.size() > 1 ? text_ += ',' : text_; }

ArrayWriter& ArrayWriter::string(std::string_view text) {
  append_json_string(begin_element(), text);
  return *this;
}

ArrayWriter& ArrayWriter::json(std::string_view json) {
  append_compact(begin_element(), json);
  return *this;
}

std::string ArrayWriter::finish() { return std::move(text_ += ']'); }

}  // namespace plugboard::wire
