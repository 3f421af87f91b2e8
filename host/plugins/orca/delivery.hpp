#pragma once

#include <optional>

#include "plugboard/orca/failure.hpp"

// The receipt of a `check`, and the parts in which one is handed out if it is too large for a reply.
namespace plugboard::orca {

// An array, which may be empty.
const Json& messages_of(const Json& receipt);
// Whether Orca has marked its messages as read, and so will not deliver them again.
bool is_consumed(const Json& receipt);

// The receipt with its messages from `first` on: as many as fit in a reply, and at least one. A part that is not the
// last has a deliveryId of its own, so that to acknowledge it twice skips nothing.
Json part_of(Json receipt, std::size_t first);
// If `id` is that of such a part, how many messages the Delivery has up to its end.
std::optional<std::size_t> end_of_part(const Json& receipt, const Json& id);

}  // namespace plugboard::orca
