#pragma once

#include "plugboard/orca/failure.hpp"

namespace plugboard::orca {

// Where a worker stands, from the result of worker-show or a row of worker-list.
Json lifecycle_of(const Json& worker);

// These throw Failure unless it is safe.
void guard_stop(const Json& worker);
void guard_release(const Json& worker);

}  // namespace plugboard::orca
