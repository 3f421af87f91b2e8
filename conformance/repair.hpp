#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "plugboard/wire/envelope.hpp"

// A fault in every message would end every conversation, and hide all other faults. Where it is plain what was meant,
// the checker reports the fault and goes on with that.
namespace plugboard::conformance {

// `payload` without the fault that `finding` names, if that can be mended.
std::optional<std::string> repaired(std::string_view payload, const wire::Finding& finding);

// What a response was meant to be, if its result is itself a whole response to the same request.
std::optional<std::string> unwrapped(const wire::Envelope& response);

}  // namespace plugboard::conformance
