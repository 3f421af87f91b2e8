#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "plugboard/dialects/mcp/protocol.hpp"
#include "plugboard/wire/envelope.hpp"
#include "plugboard/wire/json_members.hpp"

namespace plugboard::gateway {

// A copy of a message's params, which its request keeps.
struct KeptParams {
  explicit KeptParams(wire::JsonView params)
      : text(params.raw()), members(wire::JsonView(text)), meta(members["_meta"]) {}
  KeptParams(const KeptParams&) = delete;
  KeptParams& operator=(const KeptParams&) = delete;

  std::string text;
  wire::JsonMembers members;
  wire::JsonMembers meta;  // Of their "_meta".
};

// A client's message, as slices of its text.
struct Message : wire::Envelope {
  std::shared_ptr<const KeptParams> kept;  // Null if it is invalid.
  bool has_unique_keys = false;            // Throughout.
  std::optional<std::string> fault;        // The error object, if it is invalid. It then has only what could be read.

  [[nodiscard]] const wire::JsonMembers& members() const { return kept->members; }
  [[nodiscard]] const wire::JsonMembers& meta() const { return kept->meta; }
  // In its _meta, as every modern request does.
  [[nodiscard]] bool names_its_revision() const { return meta()[dialects::mcp::meta::kVersion].present(); }
  // Its elements are then still to be read.
  [[nodiscard]] bool is_batch() const { return whole.is_array(); }
};

// On any thread.
Message read_message(std::string_view text);

// The error object for a message that cannot be served as it came.
std::string invalid_message(std::string_view why);
// Of an error object. One without a code counts as an internal error.
std::int64_t code_of_error(wire::JsonView error);

}  // namespace plugboard::gateway
