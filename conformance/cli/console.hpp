#pragma once

#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include "plugboard/conformance/target.hpp"

namespace plugboard::conformance {

// All that a run shows to its user. Any thread may use it. It keeps the line of progress below the rest, and under
// GitHub Actions it keeps a plugin's text from being read as a workflow command.
class Console {
 public:
  Console() = default;
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { end_progress(); }

  // To stdout. Throws OutputError.
  void print(std::string_view text);
  // To stderr.
  void print_aside(std::string_view text);
  // "plugboard-check: MESSAGE" on stderr.
  void tell(std::string_view message);
  // One entry of a conversation, under a heading if the last one was of another.
  void trace(const TracedEntry& traced);

  // Only if stderr is a terminal. The line counts the seconds from its first text until `end_progress`.
  void show_progress(std::string text);
  void end_progress();

 private:
  void erase_progress();
  void draw_progress();
  void write_aside(std::string_view text);

  std::mutex mutex_;
  std::size_t traced_conversation_ = 0;
  std::string progress_;
  Clock::time_point progress_started_;
  bool is_progress_drawn_ = false;
  std::jthread ticker_;
};

}  // namespace plugboard::conformance
