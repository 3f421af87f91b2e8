#pragma once

#include <optional>
#include <string>

#include "plugboard/wire/envelope.hpp"

// For programs that look on at a conversation, and must tell which request a response answers.
namespace plugboard::dialects {

// The message that a message carries whole, as Ora's `agent/acp` does. It has ids of its own.
std::optional<wire::Envelope> carried_by(const wire::Envelope& message);
// That, or else the message itself.
wire::Envelope innermost(const wire::Envelope& message);
// What pairs a request with its response, carried or not.
std::string pairing_key(const wire::Envelope& message);
// The same, given the carried message itself.
std::string carried_pairing_key(const wire::Envelope& inner);

}  // namespace plugboard::dialects
