#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "plugboard/dialects/config.hpp"

namespace plugboard::conformance::common {

struct ShapeFault {
  enum class Kind { mismatch, custom_member, relative_path, bad_base64 } kind;
  std::string message;
  wire::JsonView place;
};

// The shapes of a protocol's messages, from an embedded file.
//
// A type is a name in that file or one of string, path, base64, integer, count, number, boolean, object, any and null;
// [T] is an array, {T} an object of such values, and A|B a choice. A list of words is an enum. In an object, "name?" is
// optional, and "name~" is let through unread. "$tag" names the member that picks one of the other shapes, "$else" is
// the shape for any other tag, and "$open" allows any further member.
class Shapes {
 public:
  // `protocol` is its name in messages.
  Shapes(std::string_view file, std::string_view protocol);

  // `shape` is a method, a space, and "params" or "result". One that the file does not have gives no faults.
  [[nodiscard]] std::vector<ShapeFault> check(const std::string& shape, wire::JsonView value) const;
  [[nodiscard]] bool has(const std::string& shape) const { return by_name_.contains(shape); }

 private:
  struct Place;
  using Faults = std::vector<ShapeFault>;

  [[nodiscard]] Faults check(wire::JsonView shape, const Place& place) const;
  [[nodiscard]] Faults check_type(std::string_view type, const Place& place) const;
  [[nodiscard]] static Faults check_word(const std::vector<wire::JsonView>& words, const Place& place);
  [[nodiscard]] Faults check_tagged(wire::JsonView shape, Place place) const;
  [[nodiscard]] Faults check_members(wire::JsonView shape, const Place& place) const;

  dialects::Config file_;
  std::string_view protocol_;
  std::map<std::string, wire::JsonView, std::less<>> by_name_;
};

}  // namespace plugboard::conformance::common
