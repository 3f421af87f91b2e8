#include "plugboard/dialects/acp/terminal.hpp"

#include <fmt/core.h>

#include "plugboard/dialects/acp/request_error.hpp"
#include "plugboard/process/signals.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/text.hpp"
#include "plugboard/wire/utf8.hpp"

namespace plugboard::dialects::acp {
namespace {

constexpr std::size_t kMaxContinuationBytes = 3;

std::string_view from_first_whole_character(std::string_view text) {
  for (std::size_t i = 0; i < kMaxContinuationBytes && !text.empty() && wire::continues_character(text.front()); ++i)
    text.remove_prefix(1);
  return text;
}

std::string_view to_last_whole_character(std::string_view text) {
  const std::size_t tail_bytes = std::min(text.size(), kMaxContinuationBytes);
  const std::string_view tail = from_first_whole_character(text.substr(text.size() - tail_bytes));
  if (const auto unfinished = wire::find_invalid_utf8(tail)) text.remove_suffix(tail.size() - *unfinished);
  return text;
}

}  // namespace

Terminal::Terminal(EventLoop& loop, Limits limits)
    : loop_(loop), limits_(limits), memory_(process::MemoryBudget::of(loop)), timer_(loop) {}

void Terminal::start(const process::Command& command, std::shared_ptr<const process::Guardian> guardian) {
  auto started = process::Subprocess::start(loop_, command, std::move(guardian),
                                            {.on_output = while_alive(weak_from_this(), &Terminal::append),
                                             .on_exit = while_alive(weak_from_this(), &Terminal::end)});
  if (const auto* error = std::get_if<process::LaunchError>(&started))
    throw RequestError(wire::error_codes::kInternalError, error->message);
  process_ = std::get<std::shared_ptr<process::Subprocess>>(std::move(started));
  process_->input().close();
  process_->output().share_the_loop();
  timer_.start(limits_.time, while_alive(weak_from_this(), [](Terminal& self) {
                 self.append(fmt::format("\n[plugboard] killed after {:g} s (terminal_timeout)\n",
                                         to_seconds(self.limits_.time)));
                 self.kill();
               }));
}

void Terminal::append(std::string_view bytes) {
  output_ += bytes;
  const bool has_room = memory_.try_set(output_.size());
  const std::size_t kept =
      has_room ? limits_.output_bytes : std::min(limits_.output_bytes, process::MemoryBudget::kSmallBytes / 2);
  if (output_.size() > 2 * kept) {
    output_ = output_.substr(output_.size() - kept);
    is_truncated_ = true;
  }
  memory_.set(output_.size());
}

std::string Terminal::output() const {
  std::string_view text = output_;
  text.remove_prefix(text.size() - std::min(text.size(), limits_.output_bytes));
  const bool is_truncated = is_truncated_ || text.size() < output_.size();
  if (is_truncated) text = from_first_whole_character(text);
  if (process_) text = to_last_whole_character(text);
  return wire::ObjectWriter()
      .string("output", text)
      .boolean("truncated", is_truncated)
      .json("exitStatus", exit_status_)
      .finish();
}

void Terminal::when_ended(ExitHandler on_ended) {
  if (!process_) return on_ended(exit_status_);
  waiting_.push_back(std::move(on_ended));
}

void Terminal::kill() {
  if (process_) process_->child().kill();
}

void Terminal::end(const process::ExitStatus& status) {
  timer_.cancel();
  process_.reset();
  exit_status_ = wire::ObjectWriter()
                     .json("exitCode", status.code ? std::to_string(*status.code) : "null")
                     .json("signal", status.signal ? wire::json_string(process::signal_name(*status.signal)) : "null")
                     .finish();
  for (const ExitHandler& on_ended : std::exchange(waiting_, {})) on_ended(exit_status_);
}

}  // namespace plugboard::dialects::acp
