#pragma once

#include <cstdint>
#include <random>
#include <string>

#include "plugboard/conformance/target.hpp"
#include "plugboard/wire/json_view.hpp"

namespace plugboard::conformance {

// The choices of one generated move. With `size` 0 its values are the simplest there are, so shrinking makes sense.
class MoveChoices {
 public:
  MoveChoices(std::uint32_t kind, std::uint32_t seed, std::uint32_t size)
      : kind_(kind), size_(size), random_(seed + 1) {}

  // What to do. Unlike `below`, it does not change when the seed is shrunk.
  std::size_t move(std::size_t count);
  std::size_t below(std::size_t limit) { return limit == 0 ? 0 : random_() % limit; }

  // These give JSON.
  std::string any_text(std::size_t least = 0, std::size_t most = SIZE_MAX);
  std::string any_object();

  // Null if the options list none.
  const SafeCall* safe_call(const CheckOptions& options);
  // A call that the options allow of one of `tools`, an array of {name, inputSchema}.
  std::optional<SafeCall> tool_call(const CheckOptions& options, wire::JsonView tools);

 private:
  std::string any_value(int depth);
  std::string value_for(wire::JsonView schema);
  std::string object_for(wire::JsonView schema);

  std::uint32_t kind_;
  std::size_t size_;
  std::mt19937 random_;
};

}  // namespace plugboard::conformance
