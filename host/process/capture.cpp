#include "plugboard/process/capture.hpp"

#include "plugboard/process/subprocess.hpp"

namespace plugboard::process {

std::variant<Captured, LaunchError> run_and_capture(const Command& command, const CaptureOptions& options) {
  constexpr auto kTimeToTerminate = std::chrono::seconds(1);
  const auto loop = make_event_loop();
  Captured captured;
  const auto keep_in = [&](std::string& stream) {
    return [&](std::string_view bytes) {
      if (captured.end != Captured::End::exited) return;
      stream += bytes;
      if (options.is_too_much && options.is_too_much(captured)) captured.end = Captured::End::printed_too_much;
    };
  };
  auto started = Subprocess::start(*loop, command, nullptr, {keep_in(captured.output), keep_in(captured.errors)});
  if (auto* error = std::get_if<LaunchError>(&started)) return std::move(*error);
  Subprocess& running = *std::get<std::shared_ptr<Subprocess>>(started);
  running.input().push(options.input);
  running.input().finish();

  const std::stop_callback on_stop(options.stop, [&] { post(*loop, [&] { running.child().terminate(); }); });
  const auto is_over = [&] { return running.exit() || captured.end != Captured::End::exited; };
  if (!run_until(*loop, is_over, options.timeout)) captured.end = Captured::End::timed_out;
  if (!running.exit()) {
    running.child().terminate();
    run_until(*loop, [&] { return running.exit().has_value(); }, kTimeToTerminate);
  }
  captured.status = running.exit().value_or(ExitStatus());
  return captured;
}

}  // namespace plugboard::process
