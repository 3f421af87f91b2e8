#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plugboard/dialects/dialect.hpp"
#include "plugboard/dialects/pairing.hpp"
#include "plugboard/rpc/traffic.hpp"
#include "plugboard/wire/envelope.hpp"

// A conversation as JSON lines: a header, then an entry a line. docs/transcripts.md has the format.
namespace plugboard::transcript {

inline constexpr int kFormatVersion = 1;
inline constexpr std::size_t kMaxFileBytes = 1024 * 1024 * 1024;

using rpc::Side;
using Entry = rpc::Traffic;

struct Transcript {
  const dialects::Dialect* dialect;
  std::optional<std::int64_t> seed = {};  // Of the run that generated it.
  std::vector<Entry> entries = {};
  bool cut_short = false;    // Its last line was incomplete, and is left out.
  bool stops_early = false;  // The conversation went on past the limit of what is recorded.

  // These throw ConfigError, naming the line.
  static Transcript load(const std::filesystem::path& file);
  static Transcript parse(std::string_view text, const std::filesystem::path& file);

  [[nodiscard]] std::string header() const;
  [[nodiscard]] std::string text() const;
};

using dialects::carried_by;
using dialects::carried_pairing_key;
using dialects::innermost;
using dialects::pairing_key;
// `message`, or what it carries, under another id.
std::string with_id(const wire::Envelope& message, std::string_view id);

}  // namespace plugboard::transcript
