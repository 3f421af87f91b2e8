#include "plugboard/sdk/command.hpp"

#include <cstdlib>
#include <iostream>
#include <sstream>

#include <fmt/core.h>

#include "plugboard/process/capture.hpp"
#include "plugboard/process/self.hpp"
#include "plugboard/sdk/json.hpp"
#include "plugboard/wire/envelope.hpp"

namespace plugboard::sdk {
namespace {

// This variable tells a copy of the program which tool it is started for.
constexpr const char* kMarker = "PLUGBOARD_SDK_COMMAND";
// These go to stderr, which leaves stdout and the exit status to the command. What comes before the first is from
// `main`.
constexpr std::string_view kStartMark = "\x1eplugboard-start:";
constexpr std::string_view kReportMark = "\x1eplugboard-report:";
constexpr std::size_t kMaxOutputBytes = 32 * 1024 * 1024;
constexpr int kSignalExitBase = 128;  // As a shell reports a signal.

CommandContext context_of_command;

process::Captured run_copy(const std::string& tool, const std::string& request, const std::stop_token& shutdown) {
  process::Command command{process::own_command(), {}, process::own_environment()};
  command.environment[kMarker] = tool;
  const auto is_too_much = [](const process::Captured& so_far) {
    return so_far.output.size() + so_far.errors.size() > kMaxOutputBytes;
  };
  auto outcome = process::run_and_capture(command, {.input = request, .is_too_much = is_too_much, .stop = shutdown});
  if (const auto* error = std::get_if<process::LaunchError>(&outcome)) throw std::runtime_error(error->message);
  auto finished = std::get<process::Captured>(std::move(outcome));
  if (finished.end != process::Captured::End::exited)
    throw std::runtime_error(fmt::format("the command was killed for printing over {} bytes", kMaxOutputBytes));
  if (const std::size_t start = finished.errors.find(kStartMark); start != std::string::npos)
    finished.errors.erase(0, start + kStartMark.size());
  return finished;
}

std::string without_last_newline(std::string text) {
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

Json call_command(const std::string& tool, Call& call) {
  Json credentials = Json::object();
  for (const auto& [name, value] : call.context["credentials"].items()) {
    if (value.is_string()) credentials[name] = value;
  }
  const Json request{
      {"args", call.arguments["args"]}, {"cwd", call.arguments.value("cwd", "")}, {"credentials", credentials}};
  const auto [end, status, printed, logged] = run_copy(tool, to_text(request), call.plugin.shutdown_signal());
  const std::size_t mark = logged.rfind(kReportMark);
  if (mark != std::string::npos) {
    Json report;
    std::istringstream(logged.substr(mark + kReportMark.size())) >> report;
    const auto message = report["message"].get<std::string>();
    if (report["is_help"] == false) throw InvalidArguments(message, {{"help", report["command"]}});
    call.text = message;
    return {{"output", without_last_newline(message)}, {"help", report["command"]}};
  }
  const std::string output = without_last_newline(printed);
  if (status.code != 0) {
    const std::string first_line = logged.substr(0, logged.find('\n'));
    const std::string message = first_line.empty() ? "the command " + status.describe() : first_line;
    const int exit_code = status.code.value_or(kSignalExitBase + status.signal.value_or(0));
    throw Error(wire::error_codes::kInternalError, message,
                {{"exit_code", exit_code}, {"output", output}, {"stderr", logged}});
  }
  if (!logged.empty()) call.plugin.log(LogLevel::info, without_last_newline(logged));
  return {{"output", output}};
}

// What the copy does in place of serving. Returns its exit status.
int run_as_command(const Command& command, const Json& request) {
  context_of_command = {request["cwd"], request["credentials"]};
  std::cerr << kStartMark;
  try {
    const auto ended = command(request["args"]);
    if (const int* status = std::get_if<int>(&ended)) return *status;
    const auto& [kind, message, description] = std::get<CommandReport>(ended);
    std::cerr << kReportMark
              << to_text(
                     {{"is_help", kind == CommandReport::Kind::help}, {"message", message}, {"command", description}});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

}  // namespace

const CommandContext& command_context() { return context_of_command; }

Tool command_tool(std::string name, std::string description, Command command) {
  Handler handler = [name](Call& call) { return call_command(name, call); };
  return {
      .name = std::move(name),
      .description = std::move(description),
      .parameters = {{"args", Type::array,
                      R"(The command line, without the program's name. ["--help"] lists the commands.)"},
                     {.name = "cwd", .type = Type::string, .description = "The working directory", .required = false}},
      .handler = std::move(handler),
      .one_at_a_time = true,  // As the commands of a shell script are.
      .in_own_process = [command = std::move(command)](const Json& request) {
        return run_as_command(command, request);
      }};
}

std::string take_command_marker() {
  std::string tool = process::variable(kMarker).value_or("");
  process::unset_variable(kMarker);
  return tool;
}

}  // namespace plugboard::sdk
