#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "plugboard/wire/envelope.hpp"
#include "plugboard/wire/json_members.hpp"

namespace plugboard::gateway {

// A client's message, as slices of its text.
struct Message : wire::Envelope {
  wire::JsonMembers members;         // Of its params.
  wire::JsonMembers meta;            // Of their "_meta".
  bool has_unique_keys = false;      // Throughout.
  std::optional<std::string> fault;  // The error object, if it is invalid. It then has only what could be read.

  // Its members are then still to be read.
  [[nodiscard]] bool is_batch() const { return whole.is_array(); }
};

// On any thread.
Message read_message(std::string_view text);

// The error object for a message that cannot be served as it came.
std::string invalid_message(std::string_view why);

}  // namespace plugboard::gateway
