#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "plugboard/process/child.hpp"
#include "plugboard/transcript/redactor.hpp"
#include "plugboard/transcript/transcript.hpp"

namespace plugboard::transcript {

// Turns the bytes of a conversation into entries, with credentials redacted.
class Recorder {
 public:
  // The redactor must outlive it, and learns what the conversation shows.
  Recorder(const rpc::Protocol& protocol, Redactor& redactor, std::function<void(Entry)> on_entry);

  // The bytes of one write.
  void wrote(Side side, std::string_view bytes);
  void host_closed_stdin();
  void plugin_exited(process::ExitStatus status);
  // Records what is waiting for the rest of its message or line.
  void flush();

 private:
  struct Direction {
    wire::FrameDecoder decoder;
    std::string pending = {};  // All of it since the last entry.
    std::vector<std::size_t> splits = {};
    bool lost = false;  // After a framing error, only lines can be told apart.
  };

  void take_messages(Side side, std::string_view bytes);
  void take_lines(Side side, std::string_view bytes);
  void flush(Side side);
  void emit(Entry entry);

  std::function<void(Entry)> on_entry_;
  std::array<Direction, 3> directions_;  // By Side.
  Redactor& redactor_;
  Clock::time_point started_ = Clock::now();
};

}  // namespace plugboard::transcript
