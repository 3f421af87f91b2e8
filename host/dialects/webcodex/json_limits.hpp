#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

// The Runner measures a value after parsing it, so these work on a tree. Each gives what is wrong, if anything, in
// words that follow the value's name.
namespace plugboard::dialects::webcodex {

inline constexpr std::size_t kMaxDefinitionBytes = 64 * 1024;  // A schema, annotations, or a call's arguments.
inline constexpr std::size_t kMaxResultBytes = 512 * 1024;

// Size when compact, depth, node count, and the size and characters of keys.
std::optional<std::string> check_json_limits(const nlohmann::json& value, std::size_t max_bytes);

// Its size, and that it has no control character but LF, CR and tab.
std::optional<std::string> check_text(std::string_view text, std::size_t least_bytes, std::size_t most_bytes);

}  // namespace plugboard::dialects::webcodex
