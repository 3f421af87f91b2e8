#include "plugboard/dialects/ora/child_processes.hpp"

#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include "plugboard/dialects/manifest.hpp"
#include "plugboard/dialects/ora/paths.hpp"
#include "plugboard/dialects/ora/protocol.hpp"
#include "plugboard/dialects/variable_name.hpp"
#include "plugboard/process/paths.hpp"
#include "plugboard/process/subprocess.hpp"
#include "plugboard/rpc/memory_failures.hpp"
#include "plugboard/wire/encodings.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::dialects::ora {
namespace {

namespace fs = std::filesystem;
using wire::JsonView;
using wire::ObjectWriter;

constexpr std::size_t kMaxChildren = 64;
constexpr std::size_t kMaxWriteBytes = 8 * 1024 * 1024;
constexpr std::size_t kMaxUnreadBytes = 32 * 1024 * 1024;
constexpr std::size_t kChunkBytes = 32 * 1024;
constexpr std::size_t kMaxPluginBacklogBytes = 1024 * 1024;

bool is_argument(JsonView value) { return value.is_string() && value.string().find('\0') == std::string::npos; }

bool is_path(JsonView value) { return is_argument(value) && value.string().size() <= kMaxPathBytes; }

ReverseAnswer invalid_params(std::string_view message) { return host_error("invalid_params", message); }

std::variant<std::string, ReverseAnswer> program_in_package(const fs::path& package, const std::string& relative) {
  const auto names = safe_path(relative);
  if (!names || names->empty())
    return host_error("invalid_package_command", "packageCommand must be a path inside the package");
  std::error_code error;
  const fs::path root = process::real_path(package, error);
  fs::path program = root;
  for (const std::string& name : *names) program /= name;
  program = process::real_path(program, error);
  if (error) return host_error("package_command_missing", "the package has no " + wire::quote(relative));
  if (!lies_inside(program, root) || !fs::is_regular_file(program, error)) {
    return host_error("invalid_package_command", wire::quote(relative) + " is not a regular file inside the package");
  }
  return program.string();
}

// Fills in all but the program. `command` comes with the plugin's own environment and folder.
std::optional<ReverseAnswer> read_options(JsonView params, process::Command& command) {
  const auto [args, cwd, env] = params.pick("args", "cwd", "env");
  const std::vector<JsonView> arguments = args.elements();
  if ((args.has_value() && !args.is_array()) || !std::ranges::all_of(arguments, is_argument)) {
    return invalid_params(R"("args" must be an array of strings)");
  }
  if (cwd.has_value() && !is_path(cwd)) return invalid_params(R"("cwd" must be a path)");
  if (env.has_value() && !env.is_object()) return invalid_params(R"("env" must be an object of strings)");
  for (const JsonView argument : arguments) command.argv.push_back(argument.string());
  if (cwd.has_value()) command.cwd /= cwd.string();
  for (const auto& [key, value] : env.members()) {
    const std::string name = key.string();
    const bool is_reserved = boost::istarts_with(name, "ORA_MCP_") || boost::istarts_with(name, "ORA_SKILL_");
    if (!is_variable_name(name) || is_reserved || !is_argument(value)) {
      return invalid_params(fmt::format(R"("env" cannot set {})", describe(key)));
    }
    command.environment[name] = value.string();
  }
  return std::nullopt;
}

std::string number_or_null(std::optional<int> number) { return number ? std::to_string(*number) : "null"; }

}  // namespace

std::optional<ReverseAnswer> ChildProcesses::serve(std::string_view method, JsonView params) {
  constexpr std::string_view kPrefix = "ora/childprocess/";
  const std::string_view action = method.starts_with(kPrefix) ? method.substr(kPrefix.size()) : "";
  if (action == "spawn") return spawn(params);
  if (action != "write" && action != "close_stdin" && action != "kill") return std::nullopt;

  const auto [id, bytes] = params.pick("processId", "bytesBase64");
  if (!id.is_string()) return invalid_params(R"("processId" must be a string)");
  const auto found = running_.find(id.string());
  if (found == running_.end())
    return host_error("not_found", fmt::format("there is no running process {}", describe(id)));
  process::Subprocess& running = *found->second;
  if (action == "write") return write(running.input(), bytes);
  if (action == "kill") running.child().kill();
  if (action == "close_stdin") running.input().finish();
  return ReverseAnswer{"{}"};
}

ReverseAnswer ChildProcesses::spawn(JsonView params) {
  const auto [named, packaged] = params.pick("command", "packageCommand");
  if (named.has_value() == packaged.has_value() || !is_path(named.has_value() ? named : packaged)) {
    return invalid_params(R"(exactly one of "command" and "packageCommand" must be given, as a name or path)");
  }
  process::Command command = plugin_.command();
  command.argv = {named.string()};
  command.check_script = false;  // Under Ora such a child starts, and exits.
  if (packaged.has_value()) {
    auto program = program_in_package(plugin_.package, packaged.string());
    if (auto* error = std::get_if<ReverseAnswer>(&program)) return std::move(*error);
    command.argv = {std::get<std::string>(program)};
  }
  if (command.argv[0].find_first_not_of(" \t\r\n") == std::string::npos)
    return host_error("invalid_command", "the command is blank");
  if (auto error = read_options(params, command)) return std::move(*error);
  if (running_.size() >= kMaxChildren)
    return host_error("io", fmt::format("a plugin may have {} processes at once", kMaxChildren));

  const std::string id = std::to_string(spawned_ + 1);
  const auto passing_on = [&](std::string_view stream) {
    return while_alive(weak_from_this(), [id, stream](ChildProcesses& self, std::string_view bytes) {
      self.pass_output_on(id, stream, bytes);
    });
  };
  auto outcome = process::Subprocess::start(
      plugin_.loop, command, plugin_.guardian,
      {.on_output = passing_on("ora/childprocess/stdout"),
       .on_errors = passing_on("ora/childprocess/stderr"),
       .on_exit = while_alive(weak_from_this(),
                              [id](ChildProcesses& self, process::ExitStatus status) { self.on_exit(id, status); })});
  if (const auto* error = std::get_if<process::LaunchError>(&outcome)) {
    return host_error(error->not_found ? "program_not_found" : "io", error->message);
  }
  ++spawned_;
  running_[id] = std::get<std::shared_ptr<process::Subprocess>>(std::move(outcome));
  running_[id]->output().share_the_loop();
  running_[id]->errors().share_the_loop();
  return {ObjectWriter().string("processId", id).integer("pid", running_[id]->child().pid()).finish()};
}

ReverseAnswer ChildProcesses::write(process::Writer& input, JsonView encoded) const {
  auto bytes = encoded.is_string() ? wire::from_base64(encoded.string()) : std::nullopt;
  if (!bytes || bytes->size() > kMaxWriteBytes) {
    return invalid_params(fmt::format(R"("bytesBase64" must be padded base64 of at most {} bytes)", kMaxWriteBytes));
  }
  if (!input.is_open()) return host_error("io", "the process's stdin is closed");
  if (input.queued_bytes() + bytes->size() > kMaxUnreadBytes) {
    return host_error("io", fmt::format("the process is over {} bytes behind in reading its stdin", kMaxUnreadBytes));
  }
  const auto budget = process::MemoryBudget::of(plugin_.loop);
  if (!budget->has_room_to_grow(input.queued_bytes(), input.queued_bytes() + bytes->size()))
    return host_error("io", rpc::no_room_for("the process's input", *budget).message);
  input.push(std::move(*bytes));
  return {"{}"};
}

void ChildProcesses::pass_output_on(const std::string& id, std::string_view stream, std::string_view bytes) {
  std::size_t backlog = 0;
  for (std::size_t at = 0; at < bytes.size(); at += kChunkBytes) {
    backlog = plugin_.notify(stream, ObjectWriter()
                                         .string("processId", id)
                                         .string("bytesBase64", wire::to_base64(bytes.substr(at, kChunkBytes)))
                                         .finish());
  }
  if (backlog <= kMaxPluginBacklogBytes) return;
  process::Subprocess& running = *running_.at(id);
  holds_.insert(holds_.end(), {running.output().hold(), running.errors().hold()});
  plugin_.when_drained(while_alive(weak_from_this(), [](ChildProcesses& self) { self.holds_.clear(); }));
}

void ChildProcesses::on_exit(const std::string& id, process::ExitStatus status) {
  running_.at(id)->child().reap();
  plugin_.notify("ora/childprocess/exit", ObjectWriter()
                                              .string("processId", id)
                                              .json("code", number_or_null(status.code))
                                              .json("signal", number_or_null(status.signal))
                                              .finish());
  running_.erase(id);
}

}  // namespace plugboard::dialects::ora
