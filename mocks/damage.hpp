#pragma once

#include <cstddef>
#include <string>

#include "plugboard/mocks/expressions.hpp"
#include "plugboard/wire/framing.hpp"

namespace plugboard::mocks {

// A message on its way out, as a script may have corrupted it.
class Outgoing {
 public:
  Outgoing(wire::Framing framing, wire::MessageKind kind, std::string payload);

  // Whether the damage's "only" pattern, if it has one, matches the message as it was written.
  [[nodiscard]] bool is_target_of(wire::JsonView damage, const Scope& scope) const;
  void corrupt(wire::JsonView damage, const Scope& scope);

  // All that is to be written for it.
  [[nodiscard]] std::string bytes() &&;
  // If not 0, the bytes leave in writes of this size, each read by the host before the next.
  [[nodiscard]] std::size_t piece_size() const { return piece_size_; }
  // It leaves after the next message.
  [[nodiscard]] bool is_late() const { return late_; }

 private:
  void corrupt_payload(wire::JsonView damage, const Scope& scope);
  void corrupt_header(std::string& frame) const;

  wire::Framing framing_;
  wire::MessageKind kind_;
  std::string payload_;
  std::string original_;  // Kept once the payload has been changed.
  std::string before_;
  std::string after_;
  std::optional<std::int64_t> length_;
  std::int64_t length_plus_ = 0;
  std::optional<std::int64_t> frame_type_;
  bool little_endian_ = false;
  std::int64_t cut_ = 0;
  std::int64_t copies_ = 1;
  std::size_t piece_size_ = 0;
  bool late_ = false;
  std::string stream_;  // What rewrites all the bytes on their way.
};

void check_damage(const Config& damage);

}  // namespace plugboard::mocks
