#pragma once

#include <array>
#include <string_view>
#include <utility>
#include <vector>

#include "plugboard/wire/json_view.hpp"

namespace plugboard::wire {

// An object whose members are found once, for code that asks for them in several places. To a JsonView, each question
// is a walk through all its text.
class JsonMembers {
 public:
  JsonMembers() = default;
  // Any other kind has no members.
  explicit JsonMembers(JsonView object) : whole_(object), members_(object.members()) {}
  // One that has no text of its own yet.
  explicit JsonMembers(std::vector<JsonMember> members) : members_(std::move(members)) {}

  [[nodiscard]] JsonView whole() const { return whole_; }
  [[nodiscard]] bool is_written() const { return whole_.present() || members_.empty(); }
  [[nodiscard]] std::size_t table_bytes() const { return members_.size() * sizeof(JsonMember); }
  [[nodiscard]] auto begin() const { return members_.begin(); }
  [[nodiscard]] auto end() const { return members_.end(); }
  // Of duplicate keys the last wins.
  [[nodiscard]] JsonView operator[](std::string_view key) const;
  template <typename... Keys>
  [[nodiscard]] std::array<JsonView, sizeof...(Keys)> pick(const Keys&... keys) const {
    return {(*this)[keys]...};
  }

 private:
  JsonView whole_;
  std::vector<JsonMember> members_;
};

}  // namespace plugboard::wire
