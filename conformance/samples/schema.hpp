#pragma once

#include <string_view>
#include <vector>

#include "plugboard/wire/json_view.hpp"

namespace plugboard::conformance {

// A JSON Schema with its `$ref` and `allOf` followed: the parts that a value must fit all at once.
class Schema {
 public:
  Schema(wire::JsonView root, wire::JsonView node) : root_(root) { add(node, 0); }

  // The keyword's value in the first part that has it.
  [[nodiscard]] wire::JsonView operator[](std::string_view keyword) const;
  // A count such as minLength.
  [[nodiscard]] std::size_t count(std::string_view keyword, std::size_t otherwise) const;
  [[nodiscard]] std::vector<wire::JsonMember> properties() const;
  [[nodiscard]] std::vector<wire::JsonView> required() const;
  [[nodiscard]] Schema child(wire::JsonView node) const { return {root_, node}; }
  // This schema, once with each branch of its anyOf or oneOf. Empty if it has none.
  [[nodiscard]] std::vector<Schema> branches() const;

 private:
  void add(wire::JsonView node, int depth);

  wire::JsonView root_;
  std::vector<wire::JsonView> parts_;
  std::size_t branched_parts_ = 0;  // Those whose branch has been chosen.
};

}  // namespace plugboard::conformance
