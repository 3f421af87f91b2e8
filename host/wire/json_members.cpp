#include "plugboard/wire/json_members.hpp"

#include <algorithm>
#include <utility>

#include "plugboard/wire/json_string.hpp"

namespace plugboard::wire {

JsonMembers::JsonMembers(JsonView object) : JsonMembers(object.members()) { whole_ = object; }

JsonMembers::JsonMembers(std::vector<JsonMember> members) : members_(std::move(members)) {
  has_escaped_key_ = std::ranges::any_of(
      members_, [](const JsonMember& member) { return member.key.raw().find('\\') != std::string_view::npos; });
}

JsonView JsonMembers::operator[](std::string_view key) const {
  for (auto member = members_.rbegin(); member != members_.rend(); ++member) {
    if (has_escaped_key_ ? member->key.equals(key) : string_body(member->key.raw()) == key) return member->value;
  }
  return {};
}

}  // namespace plugboard::wire
