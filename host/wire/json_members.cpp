#include "plugboard/wire/json_members.hpp"

namespace plugboard::wire {

JsonView JsonMembers::operator[](std::string_view key) const {
  for (auto member = members_.rbegin(); member != members_.rend(); ++member) {
    if (member->key.equals(key)) return member->value;
  }
  return {};
}

}  // namespace plugboard::wire
