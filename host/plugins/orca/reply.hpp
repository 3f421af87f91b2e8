#pragma once

#include <string>

#include "plugboard/orca/failure.hpp"

// One result past the Runner's limits would retire the plugin, and an error in its place would hide that an effect has
// happened. So what does not fit is shortened, and says so.
namespace plugboard::orca {

struct Reply {
  std::string text;
  Json structured;
};

// Whether reply_with leaves it whole.
bool fits_in_reply(const Json& value);
Reply reply_with(const Json& value);
sdk::ToolFailure to_tool_failure(const Failure& failure);

}  // namespace plugboard::orca
