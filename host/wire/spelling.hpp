#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace plugboard::wire {

// The known word from which `word` differs by one or two slips of typing. Nothing if it is a known word itself.
std::optional<std::string_view> likely_meant(std::string_view word, std::span<const std::string_view> known);

}  // namespace plugboard::wire
