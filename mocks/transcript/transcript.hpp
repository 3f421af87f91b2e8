#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plugboard/dialects/dialect.hpp"
#include "plugboard/rpc/traffic.hpp"
#include "plugboard/wire/envelope.hpp"

// A conversation as JSON lines: a header, then an entry a line. docs/mock.md has the format.
namespace plugboard::transcript {

inline constexpr int kFormatVersion = 1;
inline constexpr std::size_t kMaxFileBytes = 1024 * 1024 * 1024;

using rpc::Side;
using Entry = rpc::Traffic;

struct Transcript {
  const dialects::Dialect* dialect;
  std::optional<std::int64_t> seed = {};  // Of the run that generated it.
  std::vector<Entry> entries = {};
  bool cut_short = false;  // Its last line was incomplete, and is left out.

  // These throw ConfigError, naming the line.
  static Transcript load(const std::filesystem::path& file);
  static Transcript parse(std::string_view text, const std::filesystem::path& file);

  [[nodiscard]] std::string header() const;
  [[nodiscard]] std::string text() const;
};

// The message that a message carries whole, as Ora's `agent/acp` does. It has ids of its own.
std::optional<wire::Envelope> carried_by(const wire::Envelope& message);
// That, or else the message itself.
wire::Envelope innermost(const wire::Envelope& message);
// What pairs a request with its response, carried or not.
std::string pairing_key(const wire::Envelope& message);
// The same, given the carried message itself.
std::string carried_pairing_key(const wire::Envelope& inner);
// `message`, or what it carries, under another id.
std::string with_id(const wire::Envelope& message, std::string_view id);

}  // namespace plugboard::transcript
