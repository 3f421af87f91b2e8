#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "plugboard/process/event_loop.hpp"

namespace plugboard::mocks {

// The mock's stdio. It blocks as an ordinary plugin does, and shares no I/O code with the host that it tests.
class Streams {
 public:
  // Waits for input until `until`, or without end. Empty if none came.
  std::string_view read(std::optional<Clock::time_point> until);
  [[nodiscard]] bool input_ended() const { return input_ended_; }
  void stop_reading() { reading_ = false; }
  void close_input();

  // Output gathers until the next `read`, `flush` or `finish`.
  void write(std::string_view bytes);
  // Each piece is taken by the reader before the next is written.
  void write_in_pieces(std::string_view bytes, std::size_t piece_size);
  void flush();
  // From now on output is written only by `finish`, as if through a buffer that nobody flushes.
  void never_flush() { flushing_ = false; }
  void finish();
  void close_output();

  static void log(std::string_view bytes);

 private:
  std::string input_ = std::string(64 * 1024, '\0');
  std::string output_;
  bool reading_ = true;
  bool input_ended_ = false;
  bool flushing_ = true;
};

}  // namespace plugboard::mocks
