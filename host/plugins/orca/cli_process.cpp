#include "plugboard/orca/cli_process.hpp"

#include <fmt/core.h>

#include "plugboard/orca/failure.hpp"
#include "plugboard/process/capture.hpp"
#include "plugboard/process/system_name.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::orca {
namespace {

constexpr std::size_t kMaxArgumentCharacters = 16384;
constexpr std::size_t kMaxCharacterBytes = 4;

bool is_too_long(std::string_view bytes, std::size_t max_characters) {
  if (bytes.size() <= max_characters) return false;
  return bytes.size() > max_characters * kMaxCharacterBytes || wire::count_characters(bytes) > max_characters;
}

process::Command command_for(const std::vector<std::string>& arguments) {
  // On Linux, `orca` is the screen reader.
  const std::string program =
      process::variable("ORCA_BIN").value_or(process::system_name() == "linux" ? "orca-ide" : "orca");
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
  const auto is_too_much = [max_characters](const process::Captured& so_far) {
    return is_too_long(so_far.output, max_characters) || is_too_long(so_far.errors, max_characters);
  };
  auto outcome = process::run_and_capture(command_for(arguments), {.timeout = timeout, .is_too_much = is_too_much});
  if (const auto* error = std::get_if<process::LaunchError>(&outcome)) {
    throw Failure(error->not_found ? "orca_not_found" : "process_failure",
                  error->message + "; set ORCA_BIN to the Orca CLI");
  }
  using End = process::Captured::End;
  auto& [end, exit, output, errors] = std::get<process::Captured>(outcome);
  const auto failure = [](const char* code, const std::string& what) {
    return Failure(code, "the Orca CLI " + what, Json::object(), Effect::unknown);
  };
  if (end == End::timed_out)
    throw failure("timeout", fmt::format("did not finish within {:.1f} s", to_seconds(timeout)));
  if (end == End::printed_too_much)
    throw failure("output_limit", fmt::format("printed over {} characters; ask for fewer rows if the tool has a limit",
                                              max_characters));
  if (!exit.code) throw failure("process_failure", exit.describe());
  if (output.empty()) {
    throw failure("invalid_json",
                  fmt::format("printed nothing and {}; its stderr: {}", exit.describe(), wire::quote(errors, 400)));
  }
  return {std::move(output), *exit.code};
}

}  // namespace plugboard::orca
