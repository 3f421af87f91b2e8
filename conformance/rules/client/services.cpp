#include <fmt/core.h>

#include "plugboard/conformance/rules/acp/audit.hpp"
#include "plugboard/conformance/rules/client/audit.hpp"
#include "plugboard/conformance/rules/client/client_probe.hpp"
#include "plugboard/conformance/rules/client/suite.hpp"
#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/process/scripts.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::client {
namespace {

constexpr std::string_view kAnswersPermission = "client/permission/answered";
constexpr std::string_view kRuns = "client/terminal/create-does-not-wait";
constexpr std::string_view kPermission = "session/request_permission";
using dialects::acp::kResourceNotFound;

Verdict answers_permission(ClientProbe& client) {
  client.run_turn(R"({"ask": {"toolCall": {"toolCallId": "call-1"}, "options": [
    {"optionId": "no-7", "name": "No", "kind": "reject_once"}, {"optionId": "yes-7", "name": "Yes", "kind": "allow_once"}]}})");
  const Message& reply = client.await_answer_to(kPermission);
  return expect_answer(reply.result.present(), kPermission, reply);
}

// With no way to reject on offer, a client that does not want to approve may cancel the turn.
Verdict cancels_permission_with_turn(ClientProbe& client) {
  client.run_turn(
      R"({"ask": {"toolCall": {"toolCallId": "call-1"}, "options": [{"optionId": "yes", "name": "Yes", "kind": "allow_always"}]}})");
  const Message& reply = client.await_answer_to(kPermission);
  const Message* const cancel = client.sent("session/cancel");
  if (!cancel || cancel->number > reply.number)
    return skip("the client did not cancel a turn while a permission was open");
  return expect_answer(reply.result["outcome"]["outcome"].equals("cancelled"),
                       "a permission request of a turn that it had cancelled", reply);
}

// A step that makes a request of the session, if the client has the capability. `members` follow the session's id.
std::string request(std::string_view capability, std::string_view method, std::string_view members) {
  return fmt::format(
      R"({{"if": {{"state.client.{}": true}}, "then": {{"call": "{}", "with": {{"sessionId": "${{params.sessionId}}", {}}}}}}})",
      capability, method, members);
}

void run_with(ClientProbe& client, std::string_view capability, const std::string& steps) {
  client.run_turn(steps);
  if (acp::has_capability(client.await("initialize").params["clientCapabilities"], capability)) return;
  throw Interrupted{skip(fmt::format("the client does not advertise {}", capability))};
}

// A client may keep an agent inside the session's folder, so that has to be ours.
const Message& use_file(ClientProbe& client, std::string_view capability, std::string_view method,
                        const std::string& name, std::string_view more) {
  const std::string path = (client.scratch() / "work" / name).string();
  run_with(client, capability,
           request(capability, method, fmt::format(R"("path": {}{})", wire::json_string(path), more)));
  const Message& reply = client.await_answer_to(method);
  if (reply.error.present() && !reply.is_error(kResourceNotFound) &&
      !path.starts_with(client.await("session/new").params["cwd"].string())) {
    throw Interrupted{skip("the client refuses a file outside its session's folder; give it {cwd} as that")};
  }
  return reply;
}

Verdict creates_file(ClientProbe& client) {
  const Message& reply =
      use_file(client, "fs.writeTextFile", "fs/write_text_file", "new.txt", R"(, "content": "hello")");
  if (reply.error.present()) return expect_answer(false, "the write of a new file", reply);
  return expect(std::filesystem::exists(client.scratch() / "work/new.txt"),
                "it answered the write of a new file with a result, but there is no such file");
}

Verdict reads_lines(ClientProbe& client) {
  client.write_file("work/lines.txt", "one\ntwo\nthree\n");
  const Message& reply =
      use_file(client, "fs.readTextFile", "fs/read_text_file", "lines.txt", R"(, "line": 2, "limit": 1)");
  return expect_answer(reply.result["content"].equals("two") || reply.result["content"].equals("two\n"),
                       "a read of line 2 of one, two, three", reply);
}

Verdict misses_file(ClientProbe& client) {
  const Message& reply = use_file(client, "fs.readTextFile", "fs/read_text_file", "missing.txt", "");
  return expect_answer(reply.is_error(kResourceNotFound), "the read of a missing file", reply);
}

std::string members_for(const std::vector<std::string>& command) {
  wire::ArrayWriter arguments;
  for (std::size_t i = 1; i < command.size(); ++i) arguments.string(command[i]);
  return fmt::format(R"("command": {}, "args": {})", wire::json_string(command.front()), arguments.finish());
}

Verdict creates_terminal_at_once(ClientProbe& client) {
  run_with(client, "terminal",
           request("terminal", "terminal/create", members_for(process::command_to_sleep(100))) + ", " +
               request("terminal", "terminal/release", R"("terminalId": "${answer.result.terminalId}")"));
  const Message& reply = client.await_answer_to("terminal/create");
  if (reply.error.present()) return skip("the client refuses to run a command");
  client.await_answer_to("terminal/release");
  return pass();
}

Verdict trims_output(ClientProbe& client) {
  const std::string print = members_for(process::command_to_print(client.write_file("work/output.txt", "start会话")));
  const std::string terminal = R"("terminalId": "${state.terminal}")";
  run_with(client, "terminal",
           fmt::format(R"({}, {{"set": {{"terminal": "${{answer.result.terminalId}}"}}}}, {}, {})",
                       request("terminal", "terminal/create", print + R"(, "outputByteLimit": 5)"),
                       request("terminal", "terminal/wait_for_exit", terminal),
                       request("terminal", "terminal/output", terminal)));
  const Message& reply = client.await_answer_to("terminal/output");
  return expect_answer(reply.result["output"].equals("话") && reply.result["truncated"].is_true(),
                       "terminal/output, for start会话 and a limit of 5 bytes,", reply);
}

Verdict misses_terminal(ClientProbe& client) {
  run_with(client, "terminal", request("terminal", "terminal/output", R"("terminalId": "no-such-terminal")"));
  const Message& reply = client.await_answer_to("terminal/output");
  return expect_answer(reply.is_error(kResourceNotFound), "terminal/output for no terminal", reply);
}

}  // namespace

common::Rules service_rules() {
  return {
      {.id = kAnswersPermission,
       .level = Level::must,
       .requirement = "a request for permission is answered, even if its toolCall has only an id",
       .usual_cause = "the request is dropped, or a title is read from it; or the client waits for a user",
       .fix = "answer with an outcome; for this check, start the client so that it decides by itself",
       .broken_by = "drops-permissions",
       .after = kPrompts,
       .check = answers_permission},
      {.id = findings::kNotOffered,
       .level = Level::must,
       .requirement = "the option that is selected is one that was offered",
       .usual_cause = R"(an id such as "allow" is assumed, though ids differ between agents)",
       .fix = "choose by kind, and send that option's optionId",
       .broken_by = "assumes-option-ids",
       .after = kAnswersPermission},
      {.id = "client/permission/cancelled-with-turn",
       .level = Level::must,
       .requirement = "once the client cancels a turn, it answers the open permission requests as cancelled",
       .usual_cause = "the dialog stays open, or its default is sent",
       .fix = R"(answer each with {"outcome": {"outcome": "cancelled"}})",
       .broken_by = "approves-after-cancel",
       .after = kAnswersPermission,
       .check = cancels_permission_with_turn},
      {.id = "client/fs/write-creates-file",
       .level = Level::must,
       .requirement = "fs/write_text_file creates a file that is not there",
       .usual_cause = "only open buffers can be written",
       .fix = "create the file",
       .broken_by = "writes-existing-only",
       .after = kPrompts,
       .check = creates_file},
      {.id = "client/fs/read-lines",
       .level = Level::must,
       .requirement = "fs/read_text_file honours line, which counts from 1, and limit",
       .usual_cause = "they are ignored, or line counts from 0",
       .fix = "skip line - 1 lines, and return limit lines",
       .broken_by = "lines-from-zero",
       .after = kPrompts,
       .check = reads_lines},
      {.id = "client/fs/missing-file",
       .level = Level::should,
       .requirement = "the read of a missing file gets the error -32002",
       .usual_cause = "it is reported as any other fault",
       .fix = "answer with -32002",
       .broken_by = "missing-file-as-fault",
       .after = kPrompts,
       .check = misses_file},
      {.id = kRuns,
       .level = Level::must,
       .requirement = "terminal/create is answered while its command still runs",
       .usual_cause = "the command is run to its end first",
       .fix = "start it, and answer with its terminalId at once",
       .broken_by = "waits-for-command",
       .after = kPrompts,
       .check = creates_terminal_at_once},
      {.id = "client/terminal/trims-output",
       .level = Level::must,
       .requirement = "output over outputByteLimit is trimmed from the front, at a character boundary",
       .usual_cause = "it is cut at the byte, or its end is dropped",
       .fix = "drop bytes from the front up to the next character, and set truncated",
       .broken_by = "cuts-characters",
       .after = kRuns,
       .check = trims_output},
      {.id = "client/terminal/unknown",
       .level = Level::should,
       .requirement = "a request for an unknown terminal gets the error -32002",
       .usual_cause = "it is reported as any other fault",
       .fix = "answer with -32002",
       .broken_by = "unknown-terminal-as-fault",
       .after = kPrompts,
       .check = misses_terminal},
  };
}

}  // namespace plugboard::conformance::client
