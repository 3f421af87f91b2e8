#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plugboard/wire/json_view.hpp"

// Over HTTP a modern request repeats parts of its body in headers. A proxy may act on those, so the two must agree.
namespace plugboard::gateway {

// An argument that a tool's schema marks with "x-mcp-header".
struct MirroredArgument {
  std::string header;
  std::vector<std::string> path;
};
std::vector<MirroredArgument> mirrored_arguments(wire::JsonView input_schema);

// What is wrong with the header `name`, which must repeat `value`.
std::optional<std::string> find_header_mismatch(std::string_view name, std::optional<std::string_view> header,
                                                wire::JsonView value);

}  // namespace plugboard::gateway
