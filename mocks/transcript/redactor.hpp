#pragma once

#include <string>

#include "plugboard/process/environment.hpp"
#include "plugboard/process/secrets.hpp"
#include "plugboard/wire/json_view.hpp"

namespace plugboard::transcript {

// Learns secrets from the places where the dialects carry them, and hides them wherever they turn up from then on.
class Redactor {
 public:
  // Variables with such names as *_KEY, *_TOKEN, *_SECRET and *_PASSWORD.
  void learn_from(const process::Environment& environment);
  // Still valid JSON.
  [[nodiscard]] std::string message(wire::JsonView json);
  [[nodiscard]] std::string text(std::string bytes) const { return secrets_.redacted(std::move(bytes)); }

  // The same for a piece of a longer text, either end of which may be inside a secret.
  [[nodiscard]] std::string excerpt(std::string bytes) const;

 private:
  process::Secrets secrets_;
};

}  // namespace plugboard::transcript
