#pragma once

#include <memory>
#include <string>
#include <vector>

#include "plugboard/process/environment.hpp"
#include "plugboard/process/log_ring.hpp"
#include "plugboard/rpc/result.hpp"
#include "plugboard/rpc/secret_members.hpp"
#include "plugboard/wire/json_view.hpp"

namespace plugboard::rpc {

// Learns secrets from the places where the dialects carry them, and hides them wherever they turn up from then on.
class Redactor {
 public:
  // The log keeps the secrets, so that both hide the same ones.
  explicit Redactor(std::shared_ptr<process::LogRing> log = std::make_shared<process::LogRing>())
      : log_(std::move(log)) {}

  [[nodiscard]] process::LogRing& log() const { return *log_; }
  // Variables with such names as *_KEY, *_TOKEN, *_SECRET and *_PASSWORD.
  void learn_from(const process::Environment& environment);
  // Such variables and options in a command line: API_KEY=VALUE, --token VALUE.
  void learn_from_command(const std::vector<std::string>& words);
  // Named ones in a text that need not be JSON.
  void learn_from_text(std::string_view bytes);
  // Those members that leave little doubt.
  void learn_from_message(wire::JsonView json);
  // Its strings and numbers, a string both as it reads and as JSON spells it.
  void learn(wire::JsonView secret);

  // Still valid JSON. It also learns whatever may be a secret.
  [[nodiscard]] std::string message(wire::JsonView json);
  [[nodiscard]] std::string text(std::string bytes) const { return log_->redacted(std::move(bytes)); }
  // The same for a piece of a longer text, either end of which may be inside a secret.
  [[nodiscard]] std::string excerpt(std::string_view bytes) const { return log_->secrets().redacted_excerpt(bytes); }
  [[nodiscard]] Failure failure(Failure failure);

 private:
  // Unless it is too short to be more than a setting.
  void keep_for_good(std::string_view value);
  [[nodiscard]] std::string hidden(wire::JsonView json, const std::vector<SecretValue>& named) const;

  std::shared_ptr<process::LogRing> log_;
};

}  // namespace plugboard::rpc
