#pragma once

#include "plugboard/orca/tool.hpp"

namespace plugboard::orca {

// Runs the `send` of a message to a Dispatch. If that has finished, a current Orca starts a follow-up worker for some
// types of message, so those go through the journal.
Json send_to_worker(const Request& request, const std::string& dispatch_id, Command send);

}  // namespace plugboard::orca
