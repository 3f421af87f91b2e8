#pragma once

#include <memory>
#include <string>

#include "plugboard/process/environment.hpp"
#include "plugboard/process/log_ring.hpp"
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
  // A string, both as it reads and as JSON spells it.
  void learn(wire::JsonView secret);
  // Still valid JSON.
  [[nodiscard]] std::string message(wire::JsonView json);
  [[nodiscard]] std::string text(std::string bytes) const { return log_->redacted(std::move(bytes)); }

  // The same for a piece of a longer text, either end of which may be inside a secret.
  [[nodiscard]] std::string excerpt(std::string bytes) const;

 private:
  std::shared_ptr<process::LogRing> log_;
};

}  // namespace plugboard::rpc
