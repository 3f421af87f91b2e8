#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <thread>

#include "plugboard/process/descriptor.hpp"

namespace plugboard::process {

// Writes lines from a thread of its own, so that nobody waits for a reader or a disk. Lines that cannot be written are
// dropped, and the next that can says how many.
class BackgroundLog {
 public:
  static constexpr std::size_t kMaxWaitingBytes = 1024 * 1024;
  // Makes that line. It runs on the log's thread.
  using GapLine = std::function<std::string(std::uint64_t dropped)>;

  BackgroundLog(Descriptor file, GapLine gap_line);
  BackgroundLog(const BackgroundLog&) = delete;
  BackgroundLog& operator=(const BackgroundLog&) = delete;
  // Gives the last lines a second to leave.
  ~BackgroundLog();

  // With its line end.
  void add(std::string line);

 private:
  struct State;
  std::shared_ptr<State> state_;
  std::thread thread_;
};

}  // namespace plugboard::process
