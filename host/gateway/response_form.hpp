#pragma once

#include <string>
#include <string_view>

#include "plugboard/wire/json_members.hpp"

namespace plugboard::gateway {

// All of a request that its response depends on. A copy may go to another thread.
struct ResponseForm {
  std::string id;  // JSON.
  std::string method;
  std::string_view revision;  // One of mcp::revisions, or empty.
};

// `result` is of either era. It gets what the request's era needs, and loses what that lacks.
std::string response_with(const ResponseForm& form, const wire::JsonMembers& result);

}  // namespace plugboard::gateway
