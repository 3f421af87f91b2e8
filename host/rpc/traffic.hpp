#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plugboard/wire/framing.hpp"

namespace plugboard::rpc {

enum class Side { host, plugin, log };
// In that order.
inline constexpr std::string_view kSideNames[] = {"host", "plugin", "stderr"};

// One piece of what passed between a host and a plugin, with credentials redacted.
struct Traffic {
  enum class Kind {
    message,  // `data` is the JSON of a whole message.
    bytes,    // `data` is anything else, as it was written.
    end,      // The host closed stdin, or the plugin exited.
  };

  Side from;
  Kind kind;
  std::string data = {};
  double seconds = 0;
  // How a message was written: cut at these offsets of its frame, and its last piece in one write with what follows.
  std::vector<std::size_t> splits = {};
  bool joins_next = false;
  std::optional<int> exit_code = {};
  std::optional<int> signal = {};
  // A transcript has neither of these.
  int pid = 0;           // Of the plugin's process, in what a host hands over.
  bool is_note = false;  // A line of the host's own, among the plugin's stderr.

  [[nodiscard]] bool is_exit() const { return from == Side::plugin && kind == Kind::end; }
  // As a line of a transcript.
  [[nodiscard]] std::string to_json() const;
  // For a message, slices of `data`.
  [[nodiscard]] wire::Envelope envelope() const;
  // What it was on the wire.
  [[nodiscard]] std::string bytes(wire::Framing framing) const;
  bool operator==(const Traffic&) const = default;
};

}  // namespace plugboard::rpc
