#pragma once

#include <stdexcept>
#include <string>

#include "plugboard/sdk/plugin.hpp"

namespace plugboard::orca {

using sdk::Json;

// What a failed command has done in Orca. It decides what the journal keeps.
enum class Effect { not_sent, refused, unknown };

// A failure that the caller gets as a result. One that must go unanswered is an sdk::OutcomeUnknown.
struct Failure : std::runtime_error {
  Failure(std::string error_code, const std::string& message, Json more = Json::object(),
          Effect in_orca = Effect::not_sent)
      : std::runtime_error(message), code(std::move(error_code)), details(std::move(more)), effect(in_orca) {}

  std::string code;
  Json details;
  Effect effect;
};

}  // namespace plugboard::orca
