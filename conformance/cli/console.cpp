#include "plugboard/conformance/cli/console.hpp"

#include <condition_variable>

#include <fmt/core.h>

#include "plugboard/conformance/reports/github.hpp"
#include "plugboard/process/output.hpp"
#include "plugboard/process/self.hpp"
#include "plugboard/rpc/trace.hpp"

namespace plugboard::conformance {
namespace {

constexpr std::string_view kEraseLine = "\r\x1b[K";

std::string harmless(std::string_view text) {
  return is_under_github_actions() ? without_workflow_commands(text) : std::string(text);
}

}  // namespace

void Console::print(std::string_view text) {
  const std::lock_guard lock(mutex_);
  erase_progress();
  process::print(harmless(text));
}

void Console::print_aside(std::string_view text) {
  const std::lock_guard lock(mutex_);
  write_aside(text);
}

void Console::tell(std::string_view message) {
  print_aside(fmt::format("plugboard-check: {}\n", wire::printable_lines(message)));
}

void Console::trace(const TracedEntry& traced) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(traced_conversation_, traced.conversation) != traced.conversation)
    write_aside(
        fmt::format("== conversation {}{}{}\n", traced.conversation, traced.rule.empty() ? "" : ", ", traced.rule));
  write_aside(rpc::trace_lines(traced.entry, traced.writer));
}

void Console::show_progress(std::string text) {
  if (!process::is_terminal(process::StandardStream::error) || process::variable("TERM") == "dumb") return;
  const std::lock_guard lock(mutex_);
  progress_ = std::move(text);
  if (!ticker_.joinable()) {
    progress_started_ = Clock::now();
    ticker_ = std::jthread([this](const std::stop_token& stop) {
      std::condition_variable_any only_stop;
      std::unique_lock held(mutex_);
      while (!only_stop.wait_for(held, stop, std::chrono::milliseconds(250), [&] { return stop.stop_requested(); }))
        draw_progress();
    });
  }
  draw_progress();
}

void Console::end_progress() {
  ticker_ = {};
  const std::lock_guard lock(mutex_);
  erase_progress();
}

void Console::erase_progress() {
  if (std::exchange(is_progress_drawn_, false)) process::print_aside(kEraseLine);
}

void Console::draw_progress() {
  const auto seconds = (Clock::now() - progress_started_) / std::chrono::seconds(1);
  // A line that wrapped could not be erased.
  const std::size_t room = process::terminal_columns(process::StandardStream::error) - 1;
  process::print_aside(std::string(kEraseLine) + fmt::format("{} s, {}", seconds, progress_).substr(0, room));
  is_progress_drawn_ = true;
}

void Console::write_aside(std::string_view text) {
  erase_progress();
  process::print_aside(harmless(text));
}

}  // namespace plugboard::conformance
