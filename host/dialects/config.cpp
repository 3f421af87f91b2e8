#include "plugboard/dialects/config.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>

#include <fmt/core.h>

#include "plugboard/dialects/path_hint.hpp"
#include "plugboard/wire/byte_search.hpp"
#include "plugboard/wire/scanner.hpp"

namespace plugboard::dialects {
namespace {

namespace fs = std::filesystem;
using wire::JsonKind;
using wire::JsonView;

std::string with_position(std::string_view cause, std::optional<wire::TextPosition> position) {
  return position ? fmt::format("line {}, column {}: {}", position->line, position->column, cause) : std::string(cause);
}

wire::TextPosition position_in(std::string_view text, std::size_t offset, std::size_t lines_before) {
  wire::TextPosition position = wire::position_of(text, offset);
  position.line += lines_before;
  return position;
}

// Of the comment that `text` starts with. 0 if there is none, or it is never closed.
std::size_t comment_length(std::string_view text) {
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (!text.starts_with("/*")) return 0;
  const std::size_t closing = text.find("*/", 2);
  return closing == std::string_view::npos ? 0 : closing + 2;
}

// Overwrites comments and trailing commas with spaces, so that every position stays what it was.
void blank_out_comments(std::string& text) {
  std::size_t comma = std::string::npos;  // The last token, if that is a comma after a value.
  char previous = '\0';
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = std::string_view(text).substr(at);
    if (const std::size_t length = comment_length(rest); length > 0) {
      for (const std::size_t end = at + length; at < end; ++at) {
        if (text[at] != '\n') text[at] = ' ';
      }
      continue;
    }
    const char c = rest.front();
    if (!wire::is_json_space(c)) {
      if ((c == '}' || c == ']') && comma != std::string::npos) text[comma] = ' ';
      const bool is_comma_after_value = c == ',' && previous != '[' && previous != '{';
      comma = is_comma_after_value ? at : std::string::npos;
      previous = c;
    }
    if (c == '"') {
      at += wire::skip_string(rest.data(), rest.data() + rest.size()) - rest.data();
    } else {
      ++at;
    }
  }
}

}  // namespace

ConfigError::ConfigError(const fs::path& path, std::string_view cause, std::optional<wire::TextPosition> position)
    : std::runtime_error(fmt::format("{}: {}", wire::printable(path.string()), with_position(cause, position))),
      file(path),
      message(with_position(cause, position)) {}

std::string read_file(const fs::path& file, std::size_t max_bytes) {
  std::ifstream stream(file, std::ios::binary);
  std::string text;
  std::array<char, 16 * 1024> chunk;
  while (stream && text.size() <= max_bytes) {
    stream.read(chunk.data(), chunk.size());
    text.append(chunk.data(), static_cast<std::size_t>(stream.gcount()));
  }
  if (text.size() > max_bytes) {
    throw ConfigError(file,
                      fmt::format("the file is over the size limit of {} bytes ({} MiB)", max_bytes, max_bytes >> 20));
  }
  if (!stream.eof()) throw ConfigError(file, "cannot be read: " + std::generic_category().message(errno));
  return text;
}

Config Config::load(const fs::path& file, Syntax syntax) {
  return parse(read_file(file, kMaxConfigBytes), syntax, file);
}

Config Config::parse(std::string text, Syntax syntax, const fs::path& file) {
  return read(std::move(text), syntax, file, /*lines_before=*/0, wire::JsonRules().max_depth);
}

Config Config::parse_line(std::string text, std::size_t line, int max_depth, const fs::path& file) {
  return read(std::move(text), Syntax::json, file, line - 1, max_depth);
}

Config Config::read(std::string text, Syntax syntax, const fs::path& file, std::size_t lines_before, int max_depth) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    throw ConfigError(file, "the file is UTF-16; save it as UTF-8");
  text = wire::without_byte_order_mark(text);
  if (const auto offset = wire::find_invalid_utf8(text)) {
    throw ConfigError(file, "invalid UTF-8; save the file as UTF-8", position_in(text, *offset, lines_before));
  }
  if (syntax == Syntax::json_with_comments) blank_out_comments(text);
  auto source = std::make_shared<const Source>(
      syntax == Syntax::toml ? toml_to_json(text, file) : Source{file, std::move(text), {}, lines_before});
  if (const auto finding = wire::scan(source->json, {.max_depth = max_depth})) {
    if (syntax == Syntax::toml) throw ConfigError(file, finding->message);
    const wire::TextPosition position = position_in(source->json, finding->offset.value_or(0), lines_before);
    const std::string_view hint = hint_about_path(source->json, position.line - lines_before);
    throw ConfigError(file, fmt::format("invalid JSON: {}{}", finding->message, hint), position);
  }
  const JsonView root(source->json);
  return {std::move(source), root, root, ""};
}

Config::Config(std::shared_ptr<const Source> source, JsonView value, JsonView place, std::string name)
    : source_(std::move(source)), value_(value), place_(place), name_(std::move(name)) {}

const fs::path& Config::file() const { return source_->file; }

Config Config::child(JsonView value, std::string_view key) const {
  return {source_, value, value.present() ? value : place_,
          fmt::format("{}{}{}", name_, name_.empty() ? "" : ".", key)};
}

Config Config::operator[](std::string_view key) const {
  if (*this) expect(JsonKind::object);
  return child(value_[key], key);
}

void Config::expect(JsonKind kind) const {
  if (!value_.present()) fail(fmt::format("is missing; it must be {}", describe(kind)));
  if (value_.kind() != kind) fail(fmt::format("must be {}, but is {}", describe(kind), describe(value_)));
}

std::string Config::string() const {
  expect(JsonKind::string);
  return value_.string();
}

std::string Config::string_or(std::string_view fallback) const { return *this ? string() : std::string(fallback); }

std::string Config::argument() const {
  std::string text = string();
  if (text.find('\0') != std::string::npos) fail("must not contain a NUL character");
  return text;
}

std::vector<std::string> Config::arguments() const {
  expect(JsonKind::array);
  std::vector<std::string> all;
  for (const Config& element : elements()) all.push_back(element.argument());
  return all;
}

std::size_t Config::choice(const std::vector<std::string_view>& words) const {
  const std::string word = string();
  const auto found = std::ranges::find(words, word);
  if (found == words.end()) fail(fmt::format("cannot be {}{}", wire::quote(word), wire::suggest(word, words)));
  return static_cast<std::size_t>(found - words.begin());
}

bool Config::boolean() const {
  expect(JsonKind::boolean);
  return value_.is_true();
}

std::int64_t Config::integer(std::int64_t least, std::int64_t most) const {
  const auto number = value_.integer();
  if (!number || *number < least || *number > most) {
    fail(fmt::format("must be a whole number from {} to {}, but is {}", least, most, describe(value_)));
  }
  return *number;
}

Duration Config::seconds() const {
  const double number = value_.number().value_or(0);
  if (number <= 0 || number > kMaxSeconds) {
    fail(fmt::format("must be a number of seconds above 0 and up to a year, but is {}", describe(value_)));
  }
  return from_seconds(number);
}

std::vector<Config> Config::elements() const {
  if (*this) expect(JsonKind::array);
  std::vector<Config> all;
  for (const JsonView element : value_.elements()) {
    all.push_back({source_, element, element, fmt::format("{}[{}]", name_, all.size())});
  }
  return all;
}

std::vector<std::pair<std::string, Config>> Config::members() const {
  if (*this) expect(JsonKind::object);
  std::vector<std::pair<std::string, Config>> all;
  for (const auto& [key, value] : value_.members()) all.emplace_back(key.string(), child(value, key.string()));
  return all;
}

void Config::allow_only(const std::vector<std::string_view>& keys) const {
  if (*this) expect(JsonKind::object);
  for (const auto& [key, value] : value_.members()) {
    const std::string word = key.string();
    if (std::ranges::find(keys, word) != keys.end()) continue;
    fail_at(key, fmt::format("unknown key {}{}{}", wire::quote(word), name_.empty() ? "" : " in " + wire::quote(name_),
                             wire::suggest(word, keys)));
  }
}

void Config::fail(std::string_view problem) const {
  fail_at(place_, fmt::format("{} {}", name_.empty() ? "the file" : wire::quote(name_), problem));
}

wire::TextPosition Config::locate(JsonView place) const {
  const auto offset = static_cast<std::size_t>(place.raw().data() - source_->json.data());
  const auto original = source_->positions.find(offset);
  return original != source_->positions.end() ? original->second
                                              : position_in(source_->json, offset, source_->lines_before);
}

void Config::fail_at(JsonView place, std::string_view message) const {
  throw ConfigError(source_->file, message, locate(place));
}

}  // namespace plugboard::dialects
