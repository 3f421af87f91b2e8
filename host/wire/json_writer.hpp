#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "plugboard/wire/json_view.hpp"

namespace plugboard::wire {

// `text` as a JSON string. Invalid UTF-8 becomes U+FFFD.
std::string json_string(std::string_view text);
void append_json_string(std::string& out, std::string_view text);

// Copies JSON without the white space between its tokens. Strings and numbers are not rewritten.
std::string compact(std::string_view json);
void append_compact(std::string& out, std::string_view json);
void make_compact(std::string& json);

// `json` with `change` applied to the text of each string value. All that it leaves alone stays byte for byte.
std::string with_strings(JsonView json, const std::function<std::string(std::string)>& change);

// Builds a compact object from text of ours and JSON slices of a peer's.
class ObjectWriter {
 public:
  ObjectWriter& string(std::string_view key, std::string_view text);
  ObjectWriter& integer(std::string_view key, std::int64_t value);
  ObjectWriter& boolean(std::string_view key, bool value);
  // An empty `json` leaves the member out.
  ObjectWriter& json(std::string_view key, std::string_view json);
  // The same, keeping its white space.
  ObjectWriter& verbatim(std::string_view key, std::string_view json);
  // A member of another object, byte for byte.
  ObjectWriter& member(const JsonMember& copied);
  [[nodiscard]] std::string finish();

 private:
  std::string& begin_member(std::string_view key);

  std::string text_ = "{";
};

class ArrayWriter {
 public:
  ArrayWriter& string(std::string_view text);
  ArrayWriter& json(std::string_view json);
  [[nodiscard]] std::string finish();

 private:
  std::string& begin_element();

  std::string text_ = "[";
};

}  // namespace plugboard::wire
