#include "plugboard/orca/cli_process.hpp"

#include <fmt/core.h>

#include "plugboard/orca/failure.hpp"
#include "plugboard/process/child.hpp"
#include "plugboard/process/pipes.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::orca {
namespace {

constexpr std::size_t kMaxArgumentCharacters = 16384;
constexpr std::size_t kMaxCharacterBytes = 4;
constexpr auto kTimeToTerminate = std::chrono::seconds(1);

// Bytes are kept as they come, and decoded only when they are all there.
struct Stream {
  std::size_t max_characters;
  std::string bytes = {};
  std::size_t characters = 0;

  void add(std::string_view more) {
    if (is_too_long()) return;
    bytes += more;
    characters += wire::count_characters(more);
  }
  [[nodiscard]] bool is_too_long() const {
    return characters > max_characters || bytes.size() > max_characters * kMaxCharacterBytes;
  }
};

process::Command command_for(const std::vector<std::string>& arguments) {
  const std::string program = process::variable("ORCA_BIN").value_or("orca-ide");
  process::Command command{{program}, {}, process::own_environment()};
  if (program.ends_with(".js") || program.ends_with(".mjs") || program.ends_with(".cjs")) {
    // Node would start and fail, which looks like a command that may have been sent.
    if (std::error_code error; !std::filesystem::exists(program, error))
      throw Failure("orca_not_found", fmt::format("there is no file {}; set ORCA_BIN to the Orca CLI", program));
    command.argv = {"node", program};
  }
  for (const std::string& argument : arguments) {
    if (wire::count_characters(argument) > kMaxArgumentCharacters || argument.find('\0') != std::string::npos) {
      throw Failure("invalid_argv", fmt::format("the argument {} has a NUL or over {} characters",
                                                wire::quote(argument, 40), kMaxArgumentCharacters));
    }
    command.argv.push_back(argument);
  }
  return command;
}

}  // namespace

Printed run_orca(const std::vector<std::string>& arguments, Duration timeout, std::size_t max_characters) {
  const auto loop = process::make_event_loop();
  std::optional<process::ExitStatus> exit;
  auto outcome =
      process::Child::start(*loop, command_for(arguments), nullptr, [&](process::ExitStatus status) { exit = status; });
  if (const auto* error = std::get_if<process::LaunchError>(&outcome)) {
    throw Failure(error->not_found ? "orca_not_found" : "process_failure",
                  error->message + "; set ORCA_BIN to the Orca CLI");
  }
  auto& started = std::get<process::Child::Started>(outcome);
  started.pipes.input = {};

  Stream output{max_characters};
  Stream errors{max_characters};
  process::Reader output_reader(
      *loop, std::move(started.pipes.output), [&](std::string_view bytes) { output.add(bytes); }, nullptr);
  process::Reader errors_reader(
      *loop, std::move(started.pipes.error), [&](std::string_view bytes) { errors.add(bytes); }, nullptr);
  const auto is_too_much = [&] { return output.is_too_long() || errors.is_too_long(); };
  const bool in_time = process::run_until(*loop, [&] { return exit || is_too_much(); }, timeout);
  if (!exit) {
    started.child->terminate();
    process::run_until(*loop, [&] { return exit.has_value(); }, kTimeToTerminate);
  }
  output_reader.drain();
  errors_reader.drain();

  const auto failure = [](const char* code, const std::string& what) {
    return Failure(code, "the Orca CLI " + what, Json::object(), Effect::unknown);
  };
  if (!in_time) throw failure("timeout", fmt::format("did not finish within {:.1f} s", to_seconds(timeout)));
  if (is_too_much())
    throw failure("output_limit", fmt::format("printed over {} characters; ask for fewer rows if the tool has a limit",
                                              max_characters));
  if (!exit->code) throw failure("process_failure", exit->describe());
  if (output.bytes.empty()) {
    throw failure("invalid_json", fmt::format("printed nothing and {}; its stderr: {}", exit->describe(),
                                              wire::quote(errors.bytes, 400)));
  }
  return {std::move(output.bytes), *exit->code};
}

}  // namespace plugboard::orca
