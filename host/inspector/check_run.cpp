#include "plugboard/inspector/check_run.hpp"

#include <fmt/core.h>

#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/scanner.hpp"

namespace plugboard::inspector {
namespace {

constexpr std::size_t kMaxReportBytes = 256 * 1024 * 1024;
constexpr std::size_t kMaxErrorBytes = 64 * 1024;

}  // namespace

void CheckRun::start(const process::Command& command, std::function<void()> on_end) {
  on_end_ = std::move(on_end);
  state_ = State::running;
  is_cancelled_ = false;
  output_.clear();
  unfinished_line_.clear();
  progress_.clear();
  errors_.clear();
  ++runs_;
  const std::weak_ptr self = weak_from_this();
  auto outcome = process::Subprocess::start(loop_, command, guardian_,
                                            {.on_output = while_alive(self, &CheckRun::on_output),
                                             .on_errors = while_alive(self, &CheckRun::on_errors),
                                             .on_exit = while_alive(self, &CheckRun::on_exit)});
  if (const auto* error = std::get_if<process::LaunchError>(&outcome)) {
    errors_ = error->message;
    return finish(State::failed);
  }
  process_ = std::get<std::shared_ptr<process::Subprocess>>(std::move(outcome));
  changed();
}

void CheckRun::cancel() {
  if (!is_running()) return;
  is_cancelled_ = true;
  process_->child().terminate();
}

void CheckRun::on_output(std::string_view bytes) {
  if (output_.size() > kMaxReportBytes) return;
  output_ += bytes;
  if (output_.size() <= kMaxReportBytes) return;
  errors_ = fmt::format("its report is over the limit of {} bytes\n", kMaxReportBytes);
  process_->child().terminate();
}

void CheckRun::on_errors(std::string_view bytes) {
  for (const char byte : bytes) {
    if (unfinished_line_.size() < kMaxErrorBytes) unfinished_line_ += byte;
    if (byte != '\n') continue;
    const std::string line = std::exchange(unfinished_line_, {});
    if (const wire::JsonView progress = wire::view_if_valid(line)["progress"]; progress.is_object()) {
      progress_ = progress.raw();
      changed();
    } else if (errors_.size() < kMaxErrorBytes) {
      errors_ += line;
    }
  }
}

void CheckRun::on_exit(process::ExitStatus status) {
  const bool has_verdict = status.code == 0 || status.code == 1;
  if (has_verdict && output_.size() <= kMaxReportBytes) return finish(State::done);
  if (status.signal) errors_ += "plugboard-check " + status.describe();
  finish(is_cancelled_ ? State::cancelled : State::failed);
}

void CheckRun::finish(State state) {
  state_ = state;
  changed();
  process::post(loop_, std::exchange(on_end_, nullptr));
}

void CheckRun::changed() {
  ++version_;
  on_change_();
}

std::string CheckRun::to_json() const {
  constexpr std::string_view kNames[] = {"none", "running", "done", "cancelled", "failed"};  // By State.
  wire::ObjectWriter json;
  json.string("state", kNames[static_cast<std::size_t>(state_)]).integer("run", runs_);
  if (state_ == State::running) json.json("progress", progress_);
  if (state_ == State::failed) json.string("reason", errors_);
  return json.finish();
}

}  // namespace plugboard::inspector
