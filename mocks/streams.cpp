#include "plugboard/mocks/streams.hpp"

#include <thread>

#include "plugboard/process/blocking_stdio.hpp"
#include "plugboard/process/output.hpp"

namespace plugboard::mocks {
namespace {

constexpr std::size_t kFlushAtBytes = 32 * 1024;

}  // namespace

using process::StandardStream;

std::string_view Streams::read(std::optional<Clock::time_point> until) {
  flush();
  if (!reading_ || input_ended_) {
    std::this_thread::sleep_until(until.value_or(Clock::now() + std::chrono::hours(1)));
    return {};
  }
  const auto count = process::read_stdin(input_, until ? std::optional(*until - Clock::now()) : std::nullopt);
  input_ended_ = !count;
  return {input_.data(), count.value_or(0)};
}

void Streams::close_input() {
  stop_reading();
  process::close_stream(StandardStream::input);
}

void Streams::write(std::string_view bytes) {
  output_ += bytes;
  if (output_.size() >= kFlushAtBytes) flush();
}

void Streams::write_in_pieces(std::string_view bytes, std::size_t piece_size) {
  for (std::size_t at = 0; at < bytes.size(); at += piece_size) {
    write(bytes.substr(at, piece_size));
    flush();
    process::wait_until_stdout_is_read();
  }
}

void Streams::flush() {
  if (flushing_) finish();
}

void Streams::finish() {
  process::print(output_);
  output_.clear();
}

void Streams::close_output() {
  finish();
  process::close_stream(StandardStream::output);
}

void Streams::log(std::string_view bytes) { process::print_aside(bytes); }

}  // namespace plugboard::mocks
