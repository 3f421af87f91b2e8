#include "plugboard/wire/json_members.hpp"

namespace plugboard::wire {

JsonMembers JsonMembers::in_copy(std::string_view copy) const {
  const auto moved = [&](JsonView part) {
    return JsonView(copy.substr(static_cast<std::size_t>(part.raw().data() - whole_.raw().data()), part.raw().size()));
  };
  JsonMembers copied = *this;
  copied.whole_ = JsonView(copy);
  for (auto& [key, value] : copied.members_) {
    key = moved(key);
    value = moved(value);
  }
  return copied;
}

JsonView JsonMembers::operator[](std::string_view key) const {
  for (auto member = members_.rbegin(); member != members_.rend(); ++member) {
    if (member->key.equals(key)) return member->value;
  }
  return {};
}

}  // namespace plugboard::wire
