#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "plugboard/wire/json_view.hpp"

// JSON Schema, drafts 4 to 2020-12, for schemas that strangers wrote. Nothing is ever fetched. Whatever cannot be
// judged within the limits is reported as unchecked, and never as a mismatch.
namespace plugboard::schema {

inline constexpr std::size_t kMaxSchemaBytes = 256 * 1024;
inline constexpr std::size_t kMaxValueBytes = 1024 * 1024;

struct Judgement {
  enum class Kind { fits, mismatch, unchecked } kind = Kind::fits;
  std::string message = {};            // It quotes no value, which may be a secret.
  std::vector<std::string> path = {};  // The keys and indexes that lead to the part which does not fit.

  [[nodiscard]] bool is_mismatch() const { return kind == Kind::mismatch; }
  [[nodiscard]] bool is_unchecked() const { return kind == Kind::unchecked; }
  // That part, of what was judged.
  [[nodiscard]] wire::JsonView part_of(wire::JsonView whole) const;
};

using TimeLimit = std::chrono::milliseconds;

// A schema with no "$schema" is read as 2020-12. "format" and the content keywords are annotations, as in that draft.
class Validator {
 public:
  explicit Validator(wire::JsonView schema);

  // `name` is what the message calls the value.
  [[nodiscard]] Judgement check(wire::JsonView value, std::string_view name, TimeLimit limit) const;
  // The same, without the short cut for plain schemas. Tests hold that to this.
  [[nodiscard]] Judgement check_in_full(wire::JsonView value, std::string_view name, TimeLimit limit) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
  std::string obstacle_;  // Why there is none.
};

// Whether the schema itself is valid in its draft, and each "$ref" into it leads somewhere.
Judgement check_schema(wire::JsonView schema, std::string_view name, TimeLimit limit);

}  // namespace plugboard::schema
