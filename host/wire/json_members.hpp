#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "plugboard/wire/json_view.hpp"

namespace plugboard::wire {

// An object whose members are found once, for code that asks for them in several places. To a JsonView, each question
// is a walk through all its text.
class JsonMembers {
 public:
  JsonMembers() = default;
  // Any other kind has no members.
  explicit JsonMembers(JsonView object);
  // One that has no text of its own yet.
  explicit JsonMembers(std::vector<JsonMember> members);

  [[nodiscard]] JsonView whole() const { return whole_; }
  // False if it was put together from members, so that `whole` lacks them.
  [[nodiscard]] bool is_all_in_whole() const { return whole_.present() || members_.empty(); }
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
  bool has_escaped_key_ = false;
};

}  // namespace plugboard::wire
