#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "plugboard/gateway/options.hpp"

namespace plugboard::gateway {

inline constexpr std::string_view kPrefixSeparator = "__";
inline constexpr std::size_t kShortestNameLimit = 32;
inline constexpr std::size_t kLongestNameLimit = 128;

// The names that clients see for one plugin's tools and prompts. Each depends on nothing but the plugin's id, its own
// name and the options, so it is the same on every host, whatever else is installed.
class Naming {
 public:
  Naming(std::string plugin_id, const Options& options);

  [[nodiscard]] std::string offered_name(std::string_view own_name) const;
  // What follows the plugin's prefix, if the name has that.
  [[nodiscard]] std::optional<std::string_view> without_prefix(std::string_view offered_name) const;
  // Whether the operator's glob means this tool.
  [[nodiscard]] bool matches(const std::string& glob, std::string_view own_name) const;
  [[nodiscard]] bool is_chosen(std::string_view own_name) const;

 private:
  std::string plugin_id_;
  const Options& options_;
  std::string plain_prefix_;  // The id and "__", or else the same as the next.
  std::string short_prefix_;  // It leaves half of the length to the rest.
};

}  // namespace plugboard::gateway
