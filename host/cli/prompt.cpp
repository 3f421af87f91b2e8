#include <cstdlib>

#include <fmt/core.h>

#include "plugboard/cli/commands.hpp"
#include "plugboard/cli/log.hpp"
#include "plugboard/cli/one_job.hpp"
#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/http/representation.hpp"
#include "plugboard/process/output.hpp"
#include "plugboard/process/paths.hpp"
#include "plugboard/process/self.hpp"

namespace plugboard::cli {
namespace {

namespace acp = dialects::acp;
using wire::JsonView;

// Shows one turn: the agent's words on stdout, and its tool calls and questions on stderr.
class Conversation {
 public:
  Conversation(OneJob& job, runtime::Instance& agent, std::string session_id, bool as_json)
      : job_(job), agent_(agent), session_id_(std::move(session_id)), as_json_(as_json) {}

  int follow(runtime::TurnStream& turn) {
    for (;;) {
      while (const auto event = turn.next()) {
        show(*event);
        if (const auto* request = std::get_if<runtime::PermissionRequest>(&*event)) ask(*request);
        if (dialects::ends_turn(*event)) return conclude(*event);
      }
      const auto interrupted = job_.wait<void>([&](const auto& done) { turn.when_ready(done); });
      if (!interrupted) continue;
      // The first interrupt cancels the turn, and the second stops waiting for it.
      if (cancelled_) return kFailed;
      cancel();
    }
  }

 private:
  void show(const runtime::TurnEvent& event) {
    std::string text;
    if (as_json_) {
      http::append_lines(text, event);
    } else if (const auto* sent = std::get_if<runtime::SessionUpdate>(&event)) {
      const auto [kind, content, title] = JsonView(sent->update).pick("sessionUpdate", "content", "title");
      if (kind.equals("agent_message_chunk")) text = wire::printable_lines(content["text"].string());
      if (kind.equals("tool_call")) aside("tool: " + title.string());
    }
    if (text.empty()) return;
    in_mid_line_ = !text.ends_with('\n');
    print(text);
  }

  void print(std::string_view text) {
    if (output_error_) return;
    try {
      process::print(text);
    } catch (const process::OutputError& error) {
      // Nobody is reading any more, as after `| head`.
      output_error_ = error.what();
      if (!cancelled_) cancel();
    }
  }

  void end_line() {
    if (std::exchange(in_mid_line_, false)) print("\n");
  }

  void aside(std::string_view text) {
    end_line();
    process::print_aside(fmt::format("[{}]\n", wire::printable(text)));
  }

  void ask(const runtime::PermissionRequest& request) {
    const JsonView permission(request.permission);
    const std::string subject = permission["toolCall"]["title"].string();
    std::string outcome = acp::choose_outcome(permission, acp::Decision::reject);
    if (!process::is_terminal(process::StandardStream::input)) {
      aside(fmt::format("permission rejected, as there is no terminal to ask on (see --permissions): {}", subject));
    } else {
      aside("permission needed: " + subject);
      const std::vector<JsonView> options = permission["options"].elements();
      for (std::size_t i = 0; i < options.size(); ++i) {
        process::print_aside(fmt::format("  {}) {}\n", i + 1, wire::printable(options[i]["name"].string())));
      }
      process::print_aside("Choose a number; anything else rejects: ");
      const std::size_t choice = std::strtoul(read_line().c_str(), nullptr, 10);
      if (choice >= 1 && choice <= options.size()) outcome = acp::selected_outcome(options[choice - 1]);
    }
    if (!cancelled_) agent_.answer_permission(session_id_, request.permission_id, outcome, ignore_reply);
  }

  void cancel() {
    cancelled_ = true;
    agent_.cancel(session_id_, ignore_reply);
  }

  // The loop goes on meanwhile, so that the agent's output is drained and signals are seen.
  std::string read_line() {
    std::string line;
    std::optional<process::Reader> terminal;
    const auto interrupted = job_.wait<void>([&](const auto& done) {
      const auto on_typed = [&line, done](std::string_view typed) {
        line += typed;
        if (line.ends_with('\n')) done();
      };
      terminal.emplace(job_.loop(), process::duplicate(process::StandardStream::input), on_typed, done);
    });
    if (interrupted) cancel();
    return line;
  }

  int conclude(const runtime::TurnEvent& last) {
    end_line();
    if (output_error_) return complain(*output_error_, kFailed);
    if (const auto* error = std::get_if<runtime::Error>(&last)) return OneJob::report(error->failure);
    const std::string& reason = std::get<runtime::Completed>(last).stop_reason;
    return reason == "end_turn" ? 0 : complain("the turn ended early: " + reason, kFailed);
  }

  OneJob& job_;
  runtime::Instance& agent_;
  std::string session_id_;
  bool as_json_;
  bool in_mid_line_ = false;
  bool cancelled_ = false;
  std::optional<std::string> output_error_;
};

}  // namespace

int prompt(runtime::HostOptions options, const PromptArguments& arguments) {
  const std::string text = argument_or_stdin(arguments.text);
  const std::string cwd = std::filesystem::canonical(process::absolute_path(arguments.cwd)).string();
  OneJob job(std::move(options));
  return job.run(arguments.plugin, [&](runtime::Instance& agent) {
    const auto created = job.wait<Reply>([&](const auto& done) {
      agent.forward({"", std::string(dialects::acp::kNewSession), acp::new_session_params(cwd)}, done);
    });
    if (!created) return OneJob::report(created.failure());
    const JsonView session = JsonView(created->result)["response"]["sessionId"];
    if (!session.is_string()) return complain("the agent's answer to session/new has no sessionId", kFailed);

    const auto turn = job.wait<std::shared_ptr<runtime::TurnStream>>(
        [&](const auto& done) { agent.prompt(session.string(), text, done); });
    if (!turn) return OneJob::report(turn.failure());
    return Conversation(job, agent, session.string(), arguments.as_json).follow(**turn);
  });
}

}  // namespace plugboard::cli
