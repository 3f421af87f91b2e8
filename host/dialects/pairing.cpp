#include "plugboard/dialects/pairing.hpp"

#include "plugboard/dialects/ora/protocol.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::dialects {

std::optional<wire::Envelope> carried_by(const wire::Envelope& message) {
  if (!message.method.equals(ora::kAgentAcp)) return std::nullopt;
  wire::Envelope inner;
  const auto finding = wire::parse_envelope(message.params.raw(), {.max_depth = 256}, inner);
  if (finding) return std::nullopt;
  return inner;
}

wire::Envelope innermost(const wire::Envelope& message) { return carried_by(message).value_or(message); }

std::string pairing_key(const wire::Envelope& message) {
  if (const auto inner = carried_by(message)) return carried_pairing_key(*inner);
  // Two spellings of one string are one id.
  return message.id.is_string() ? wire::json_string(message.id.string()) : std::string(message.id.raw());
}

std::string carried_pairing_key(const wire::Envelope& inner) { return "carried " + pairing_key(inner); }

}  // namespace plugboard::dialects
