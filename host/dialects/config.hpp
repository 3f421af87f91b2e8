#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "plugboard/process/event_loop.hpp"
#include "plugboard/wire/json_view.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::dialects {

inline constexpr std::size_t kMaxConfigBytes = 1024 * 1024;

// A fault in a file that a person wrote. `what()` is "FILE: MESSAGE".
class ConfigError : public std::runtime_error {
 public:
  ConfigError(const std::filesystem::path& path, std::string_view cause,
              std::optional<wire::TextPosition> position = std::nullopt);

  std::filesystem::path file;
  std::string message;  // Starts with the line and column, where there is one to blame.
};

// A value in a manifest, script or other such file, whether JSON or TOML. It knows its name and its place, so every
// accessor throws a ConfigError that points at the value.
class Config {
 public:
  enum class Syntax { json, json_with_comments, toml };

  // A byte order mark and CRLF line ends make no difference.
  static Config load(const std::filesystem::path& file, Syntax syntax);
  static Config parse(std::string text, Syntax syntax, const std::filesystem::path& file);
  // One line of a file of JSON lines, counting from 1.
  static Config parse_line(std::string text, std::size_t line, int max_depth, const std::filesystem::path& file);

  // Absent if there is no such member. Throws if this value is present and not an object.
  [[nodiscard]] Config operator[](std::string_view key) const;
  // Null counts as absent.
  explicit operator bool() const { return value_.has_value(); }
  [[nodiscard]] wire::JsonView json() const { return value_; }
  [[nodiscard]] const std::filesystem::path& file() const;
  // A TOML table's members come sorted by key, so only this tells their order in the file.
  [[nodiscard]] wire::TextPosition position() const { return locate(place_); }

  [[nodiscard]] std::string string() const;
  [[nodiscard]] std::string string_or(std::string_view fallback) const;
  // A string that can stand in a command line or an environment, so without NUL.
  [[nodiscard]] std::string argument() const;
  [[nodiscard]] std::vector<std::string> arguments() const;
  // One of `words`, as its index there.
  [[nodiscard]] std::size_t choice(const std::vector<std::string_view>& words) const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] bool boolean_or(bool fallback) const { return *this ? boolean() : fallback; }
  [[nodiscard]] std::int64_t integer(std::int64_t least, std::int64_t most) const;
  [[nodiscard]] Duration seconds() const;
  // These two give nothing for an absent value.
  [[nodiscard]] std::vector<Config> elements() const;
  [[nodiscard]] std::vector<std::pair<std::string, Config>> members() const;

  // Refuses any other key, naming the nearest of these.
  void allow_only(const std::vector<std::string_view>& keys) const;
  void expect(wire::JsonKind kind) const;
  // `problem` follows the value's name, as in: must not be empty.
  [[noreturn]] void fail(std::string_view problem) const;

  // The file as JSON, and for TOML where each value of that JSON stood in the original.
  struct Source {
    std::filesystem::path file;
    std::string json;
    std::map<std::size_t, wire::TextPosition> positions = {};
    std::size_t lines_before = 0;
  };

 private:
  static Config read(std::string text, Syntax syntax, const std::filesystem::path& file, std::size_t lines_before,
                     int max_depth);
  Config(std::shared_ptr<const Source> source, wire::JsonView value, wire::JsonView place, std::string name);
  [[nodiscard]] Config child(wire::JsonView value, std::string_view key) const;
  [[nodiscard]] wire::TextPosition locate(wire::JsonView place) const;
  [[noreturn]] void fail_at(wire::JsonView place, std::string_view message) const;

  std::shared_ptr<const Source> source_;
  wire::JsonView value_;
  wire::JsonView place_;  // The value itself, or the nearest present one around it.
  std::string name_;
};

// Throws ConfigError.
std::string read_file(const std::filesystem::path& file, std::size_t max_bytes);

Config::Source toml_to_json(std::string_view text, const std::filesystem::path& file);

}  // namespace plugboard::dialects
