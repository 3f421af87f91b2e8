#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "plugboard/process/exit_status.hpp"
#include "plugboard/rpc/protocol.hpp"
#include "plugboard/rpc/redactor.hpp"
#include "plugboard/rpc/traffic.hpp"

namespace plugboard::rpc {

// Takes the bytes of a conversation, and feeds all that show them, with credentials redacted: the log of its stderr,
// and a reader, such as a transcript.
class TrafficTap {
 public:
  // The redactor must outlive it, and learns what the conversation shows. With no reader, messages are not looked at.
  TrafficTap(const rpc::Protocol& protocol, Redactor& redactor, std::function<void(Traffic)> reader);

  // The bytes of one write.
  void wrote(Side side, std::string_view bytes);
  // A line of the host's own, for the log.
  void note(std::string_view line);
  void host_closed_stdin();
  void plugin_exited(process::ExitStatus status);
  // The start of what is waiting for the rest of its message or line.
  [[nodiscard]] std::string unfinished(Side side);
  // Records all of that.
  void flush();

 private:
  struct Direction {
    wire::FrameDecoder decoder;
    std::string pending = {};  // All of it since the last entry.
    std::vector<std::size_t> splits = {};
    bool is_unframed = false;  // Only lines can be told apart: in stderr, and after a framing error.
  };

  Direction& direction_of(Side side) { return directions_[static_cast<std::size_t>(side)]; }
  void take_messages(Side side, std::string_view bytes);
  void take_lines(Side side, std::string_view bytes);
  void flush(Side side);
  void flush_all_but_end(Side side);
  void emit(Traffic entry);

  std::function<void(Traffic)> reader_;
  std::array<Direction, 3> directions_;  // By Side.
  Redactor& redactor_;
  Clock::time_point started_ = Clock::now();
};

}  // namespace plugboard::rpc
