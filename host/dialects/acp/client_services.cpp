#include "plugboard/dialects/acp/client_services.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/dialects/acp/request_error.hpp"
#include "plugboard/dialects/variable_name.hpp"
#include "plugboard/process/paths.hpp"
#include "plugboard/process/shell.hpp"
#include "plugboard/rpc/memory_failures.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::dialects::acp {
namespace {

using wire::JsonView;

constexpr std::size_t kMaxSessions = 4096;
constexpr std::size_t kMaxFoldersBytes = 16 * 1024;
constexpr std::size_t kMaxTerminals = 64;
constexpr std::size_t kMaxWaitingForExit = 64;
constexpr std::size_t kMaxFileBacklog = 256;

constexpr std::string_view kResumeSession = "session/resume";
constexpr std::string_view kReadFile = "fs/read_text_file";
constexpr std::string_view kWriteFile = "fs/write_text_file";
constexpr std::string_view kCreateTerminal = "terminal/create";
constexpr std::string_view kTerminalOutput = "terminal/output";
constexpr std::string_view kWaitForExit = "terminal/wait_for_exit";
constexpr std::string_view kKillTerminal = "terminal/kill";
constexpr std::string_view kReleaseTerminal = "terminal/release";

// A relative one would start from the host's own folder, so it opens nothing.
Folders folders_in(JsonView params) {
  const auto [cwd, more] = params.pick("cwd", "additionalDirectories");
  std::vector<JsonView> named = more.elements();
  named.insert(named.begin(), cwd);
  Folders folders;
  for (const JsonView folder : named) {
    const std::string text = folder.string();
    if (process::is_absolute_path(text) && text.find('\0') == std::string::npos) folders.emplace_back(text);
  }
  return folders;
}

ReverseAnswer answer_to_thrown(const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const RequestError& error) {
    return ReverseAnswer::error(error.code, error.what());
  } catch (const std::exception& error) {
    return ReverseAnswer::error(wire::error_codes::kInternalError, error.what());
  }
}

// Agents also send a whole command line with no `args`, which editors give to a shell.
std::vector<std::string> words_of_command(JsonView command, JsonView args) {
  std::vector<std::string> words{argument_from("command", command)};
  if (words.front().empty()) throw RequestError(R"("command" is empty)");
  if (args.has_value() && !args.is_array()) throw RequestError(must_be("args", "an array", args));
  for (const JsonView argument : args.elements()) words.push_back(argument_from("args[]", argument));
  std::error_code absent;
  const bool is_program =
      words.size() > 1 || (process::is_absolute_path(words.front()) && std::filesystem::exists(words.front(), absent));
  return is_program ? words : process::shell_command(words.front());
}

void add_variables(JsonView variables, process::Environment& environment) {
  if (variables.has_value() && !variables.is_array()) throw RequestError(must_be("env", "an array", variables));
  for (const JsonView variable : variables.elements()) {
    const std::string name = argument_from("env[].name", variable["name"]);
    if (!is_variable_name(name)) throw RequestError(must_be("env[].name", "a variable's name", variable["name"]));
    environment[name] = argument_from("env[].value", variable["value"]);
  }
}

}  // namespace

ClientServices::ClientServices(EventLoop& loop, Offer offer, Client::Launcher launcher)
    : loop_(loop), offer_(offer), launcher_(std::move(launcher)), disk_(loop) {}

ReplyHandler ClientServices::follow(std::string_view method, std::string_view params, ReplyHandler on_reply) {
  if (method == kNewSession || method == kLoadSession || method == kResumeSession || method == "session/fork")
    return follow_opening(method, wire::view_if_valid(params), std::move(on_reply));
  if (method == "session/close" || method == "session/delete")
    return follow_closing(wire::view_if_valid(params)["sessionId"].string(), std::move(on_reply));
  return on_reply;
}

ReplyHandler ClientServices::follow_opening(std::string_view method, JsonView params, ReplyHandler on_reply) {
  const bool keeps_id = method == kLoadSession || method == kResumeSession;
  const std::string known_id = keeps_id ? params["sessionId"].string() : "";
  Folders folders = folders_in(params);
  // An agent may read files while it loads. A session that is open keeps its folders until the agent has agreed.
  const bool is_provisional = keeps_id && !sessions_.contains(known_id);
  if (is_provisional) open_session(known_id, folders);
  return [weak = weak_from_this(), keeps_id, known_id, is_provisional, folders = std::move(folders),
          on_reply = std::move(on_reply)](Result<Reply> reply) {
    if (const auto self = weak.lock()) {
      if (reply) self->open_session(keeps_id ? known_id : JsonView(reply->result)["sessionId"].string(), folders);
      if (!reply && is_provisional) self->end_session(known_id);
    }
    on_reply(std::move(reply));
  };
}

// Its commands die whatever the agent says. Their ids last until it has answered, since it releases them meanwhile.
ReplyHandler ClientServices::follow_closing(const std::string& session_id, ReplyHandler on_reply) {
  for (const auto& [id, owned] : terminals_) {
    if (owned.session_id == session_id) owned.terminal->kill();
  }
  return [weak = weak_from_this(), session_id, on_reply = std::move(on_reply)](Result<Reply> reply) {
    const bool may_be_closed = reply || reply.failure().outcome == Outcome::outcome_unknown;
    if (const auto self = weak.lock(); self && may_be_closed) self->end_session(session_id);
    on_reply(std::move(reply));
  };
}

void ClientServices::open_session(const std::string& id, Folders folders) {
  const bool is_too_long = check_session_id(id).has_value();
  if (id.empty() || is_too_long) return;
  std::size_t bytes = 0;
  for (const std::filesystem::path& folder : folders) bytes += folder.string().size();
  if (bytes > kMaxFoldersBytes) folders.clear();
  sessions_[id] = {std::move(folders), ++uses_};
  if (sessions_.size() <= kMaxSessions) return;
  const auto least_used =
      std::ranges::min_element(sessions_, {}, [](const auto& each) { return each.second.last_use; });
  end_session(std::string(least_used->first));
}

void ClientServices::end_session(const std::string& id) {
  sessions_.erase(id);
  for (const auto& [terminal_id, owned] : std::map(terminals_)) {
    if (owned.session_id == id) release(terminal_id);
  }
}

// It is kept until its process has ended, as collecting that before would block.
void ClientServices::release(const std::string& terminal_id) {
  OwnedTerminal& owned = terminals_.at(terminal_id);
  owned.session_id.reset();
  const std::shared_ptr<Terminal> terminal = owned.terminal;
  terminal->kill();
  terminal->when_ended(while_alive(
      weak_from_this(),
      [terminal_id](ClientServices& self, const std::string& /*status*/) { self.terminals_.erase(terminal_id); }));
}

const Folders& ClientServices::folders_of(JsonView session_id) {
  const auto found = sessions_.find(session_id.string());
  if (found == sessions_.end()) {
    throw RequestError(kResourceNotFound, fmt::format("there is no open session {}, among the {} that were last used",
                                                      describe(session_id), kMaxSessions));
  }
  found->second.last_use = ++uses_;
  if (found->second.folders.empty()) {
    throw RequestError(fmt::format(
        "the session has no folders: they must be absolute paths, of up to {} bytes together", kMaxFoldersBytes));
  }
  return found->second.folders;
}

bool ClientServices::offers(std::string_view method) const {
  if (method == kReadFile) return offer_.files != Offer::Files::none;
  if (method == kWriteFile) return offer_.files == Offer::Files::read_and_write;
  return offer_.terminals && (method == kCreateTerminal || method == kTerminalOutput || method == kWaitForExit ||
                              method == kKillTerminal || method == kReleaseTerminal);
}

void ClientServices::serve(std::string_view method, JsonView params, const ReverseResponder& respond) {
  try {
    if (method == kReadFile || method == kWriteFile) return serve_file(method, params, respond);
    if (method == kCreateTerminal) return respond({create_terminal(params)});
    serve_terminal(method, params, respond);
  } catch (const RequestError& error) {
    respond(ReverseAnswer::error(error.code, error.what()));
  }
}

void ClientServices::serve_file(std::string_view method, JsonView params, const ReverseResponder& respond) {
  const Folders& folders = folders_of(params["sessionId"]);
  if (file_requests_.size() >= kMaxFileBacklog) {
    throw RequestError(wire::error_codes::kInternalError,
                       fmt::format("{} requests already wait for the disk", kMaxFileBacklog));
  }
  const auto budget = process::MemoryBudget::of(loop_);
  process::Claim memory(budget);
  if (!memory.try_set(params.raw().size()))
    throw RequestError(wire::error_codes::kInternalError, rpc::no_room_for("the request", *budget).message);
  const auto work = method == kReadFile ? read_text_file : write_text_file;
  file_requests_.push_back({[work, folders, kept = std::string(params.raw())] { return work(folders, JsonView(kept)); },
                            respond, std::move(memory)});
  if (file_requests_.size() == 1) begin_file_request();
}

void ClientServices::begin_file_request() {
  disk_.run(std::move(file_requests_.front().work),
            while_alive(weak_from_this(),
                        [](ClientServices& self, std::string result) { self.end_file_request({std::move(result)}); }),
            while_alive(weak_from_this(), [](ClientServices& self, const std::exception_ptr& thrown) {
              self.end_file_request(answer_to_thrown(thrown));
            }));
}

void ClientServices::end_file_request(ReverseAnswer answer) {
  const ReverseResponder respond = std::move(file_requests_.front().respond);
  file_requests_.pop_front();
  if (!file_requests_.empty()) begin_file_request();
  respond(std::move(answer));
}

std::string ClientServices::create_terminal(JsonView params) {
  const auto [session, program, args, env, cwd, byte_limit] =
      params.pick("sessionId", "command", "args", "env", "cwd", "outputByteLimit");
  const Folders& folders = folders_of(session);
  if (terminals_.size() >= kMaxTerminals) {
    throw RequestError(wire::error_codes::kInternalError,
                       fmt::format("an agent may have {} terminals at once; release one first", kMaxTerminals));
  }
  process::Command command{words_of_command(program, args),
                           cwd.has_value() ? folder_within(folders, cwd) : folders.front(),
                           launcher_.command().environment};
  command.merges_errors = true;
  add_variables(env, command.environment);
  const std::size_t output_bytes =
      std::min(count_from("outputByteLimit", byte_limit, SIZE_MAX), Terminal::kMaxOutputBytes);
  auto terminal = std::make_shared<Terminal>(loop_, Terminal::Limits{output_bytes, offer_.terminal_timeout});
  terminal->start(command, launcher_.guardian);
  ++terminals_created_;
  const std::string id = fmt::format("terminal-{}", terminals_created_);
  terminals_[id] = {session.string(), std::move(terminal)};
  return wire::ObjectWriter().string("terminalId", id).finish();
}

void ClientServices::serve_terminal(std::string_view method, JsonView params, const ReverseResponder& respond) {
  const auto [session, id] = params.pick("sessionId", "terminalId");
  const auto found = terminals_.find(id.string());
  if (found == terminals_.end() || found->second.session_id != session.string())
    throw RequestError(kResourceNotFound, fmt::format("the session has no terminal {}", describe(id)));
  const std::shared_ptr<Terminal> terminal = found->second.terminal;
  if (method == kTerminalOutput) return respond({terminal->output()});
  if (method != kReleaseTerminal && terminal->count_waiting() >= kMaxWaitingForExit)
    throw RequestError(fmt::format("{} requests already wait for this terminal", kMaxWaitingForExit));
  if (method == kWaitForExit) return terminal->when_ended([respond](const std::string& result) { respond({result}); });
  if (method == kKillTerminal) terminal->kill();
  if (method == kReleaseTerminal) release(id.string());
  terminal->when_ended([respond](const std::string& /*status*/) { respond({"{}"}); });
}

}  // namespace plugboard::dialects::acp
