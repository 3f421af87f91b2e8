#include "plugboard/conformance/rules/client/client_probe.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/conformance/frame_diagnosis.hpp"
#include "plugboard/conformance/rules/client/audit.hpp"
#include "plugboard/process/scripts.hpp"

namespace plugboard::conformance {
namespace {

using transcript::Entry;
using transcript::Side;

const Message* first(const std::vector<const Message*>& messages,
                     const std::function<bool(const Message&)>& is_wanted) {
  const auto found = std::ranges::find_if(messages, [&](const Message* each) { return is_wanted(*each); });
  return found == messages.end() ? nullptr : *found;
}

}  // namespace

void ClientProbe::run(std::string_view handlers) {
  const auto mock = mock_command("acp", "agent", fmt::format(R"({{"on": [{}]}})", handlers));
  const std::string agent = write_program("plugin/agent", process::script_for(recorded("acp", "agent", mock)));
  write_file("plugin/plugboard.toml", "id = \"mock\"\ndialect = \"acp\"\ncommand = [\"./agent\"]\n");
  std::filesystem::create_directory(scratch() / "work");
  std::vector<std::string> command = target().manifest.command;
  const auto names_agent = [](const std::string& word) {
    return word.find("{agent}") != std::string::npos || word.find("{plugin}") != std::string::npos;
  };
  if (std::ranges::none_of(command, names_agent)) command.emplace_back("{agent}");
  launch(std::move(command),
         {{"{agent}", agent}, {"{plugin}", (scratch() / "plugin").string()}, {"{cwd}", (scratch() / "work").string()}});
}

void ClientProbe::run_turn(std::string_view steps) {
  run(fmt::format(R"({{"method": "session/prompt", "do": [{}, "hang"]}})", steps));
  await("session/prompt");
}

bool ClientProbe::happens_within(const std::function<bool()>& done, Duration limit) {
  // What it wrote last may still be on its way into the transcript.
  const auto is_over = [this] { return exit() && (has_closed_stdin_ || !is_mock_running("agent")); };
  poll_until(
      [&] {
        const bool was_over = is_over();
        catch_up();
        return was_over || done();
      },
      limit);
  return done();
}

void ClientProbe::wait_until(const std::function<bool()>& done, const std::string& what) {
  const Duration limit = options().timeout * (is_opening() ? kStartPatience : 1);
  if (happens_within(done, limit)) return;
  Interrupted interrupted = gave_up(what, limit);
  // The agent refuses such messages, and the client may have stopped at that.
  namespace found = client::findings;
  for (const Observation& seen : normal_findings()) {
    const wire::Finding& finding = seen.finding;
    if (finding.code == found::kBadMessage || finding.code == found::kRelativePath || finding.code == found::kShape)
      interrupted.finding = finding;
  }
  throw Interrupted(interrupted);
}

const Message& ClientProbe::await(std::string_view method) {
  wait_until([&] { return sent(method) != nullptr; }, fmt::format("sending {} to the agent", method));
  return *sent(method);
}

const Message& ClientProbe::await_answer(std::string_view id) {
  wait_until([&] { return answer(id) != nullptr; }, fmt::format("answering the agent's request with the id {}", id));
  return *answer(id);
}

const Message& ClientProbe::await_answer_to(std::string_view method) {
  const auto reply = [&] {
    const Message* const request = first(from_agent_, [&](const Message& each) { return each.method.equals(method); });
    return request ? answer(request->id.raw()) : nullptr;
  };
  wait_until([&] { return reply() != nullptr; }, fmt::format("answering {}", method));
  return *reply();
}

const Message* ClientProbe::sent(std::string_view method) const {
  return first(from_client_, [&](const Message& each) { return each.method.equals(method); });
}

const Message* ClientProbe::answer(std::string_view id) const {
  return first(from_client_,
               [&](const Message& each) { return !each.method.present() && same_value(each.id, wire::JsonView(id)); });
}

transcript::Transcript ClientProbe::transcript() {
  constexpr std::size_t kLargestShown = 64 * 1024;
  if (is_launched()) catch_up();
  transcript::Transcript shown = transcript_;
  std::erase_if(shown.entries, [](const Entry& entry) { return entry.data.size() > kLargestShown; });
  return shown;
}

void ClientProbe::catch_up() {
  std::error_code not_yet;
  const std::uintmax_t size = std::filesystem::file_size(scratch() / "agent.jsonl", not_yet);
  if (not_yet || size == bytes_read_) return;
  bytes_read_ = size;
  const std::size_t known = transcript_.entries.size();
  transcript_ = recording("agent").value_or(transcript_);
  for (const Entry& entry : std::span(transcript_.entries).subspan(known)) take(entry);
}

void ClientProbe::take(const Entry& entry) {
  trace(entry);
  const bool is_client = entry.from == Side::host;
  has_closed_stdin_ |= is_client && entry.kind == Entry::Kind::end;
  if (entry.kind == Entry::Kind::end || entry.from == Side::log || !wire::JsonView(entry.data).present()) return;
  Message& message = messages_.emplace_back();
  message.payload = entry.data;
  message.number = messages_.size();
  if (const auto finding = run_context().suite.dialect.protocol.read({message.payload}, message)) {
    const wire::Finding cause = diagnose_bad_line(*finding, message.payload, "");
    if (is_client)
      record({{client::findings::kBadMessage, rpc::describe(cause)}, excerpt(message.payload, cause.offset)});
    return;
  }
  if (is_client) {
    client::audit(*this, message, from_client_, from_agent_);
    from_client_.push_back(&message);
  } else {
    from_agent_.push_back(&message);
  }
}

}  // namespace plugboard::conformance
