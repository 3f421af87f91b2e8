#include "plugboard/conformance/rules/mcp_client/client_probe.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/conformance/frame_diagnosis.hpp"
#include "plugboard/conformance/rules/mcp_client/audit.hpp"
#include "plugboard/process/scripts.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance {
namespace {

using transcript::Entry;
using transcript::Side;

// In timeouts.
constexpr int kFinishPatience = 3;

// The recorder numbers the transcripts of further processes.
std::string recording_name(std::size_t index) { return index == 0 ? "server" : fmt::format("server-{}", index + 1); }

}  // namespace

void McpClientProbe::run(Eras eras, std::string_view handlers, std::string_view more) {
  const std::string script = fmt::format(R"({{"on": [{}]{}{}}})", handlers, more.empty() ? "" : ", ", more);
  std::vector<std::string> faults;
  if (eras == Eras::legacy) faults.emplace_back("legacy-only");
  const auto mock = mock_command("mcp", "server", script, faults);
  const std::string server = write_program("plugin/server", process::script_for(recorded("mcp", "server", mock)));
  write_file("plugin/plugboard.toml", "id = \"mock\"\ndialect = \"mcp\"\ncommand = [\"./server\"]\n");
  const std::string config = write_file(
      "work/.mcp.json", fmt::format(R"({{"mcpServers": {{"mock": {{"command": {}}}}}}})", wire::json_string(server)));
  const std::map<std::string, std::string> ways_to_server{{"{server}", server},
                                                          {"{agent}", server},
                                                          {"{plugin}", (scratch() / "plugin").string()},
                                                          {"{config}", config},
                                                          {"{cwd}", (scratch() / "work").string()}};
  std::vector<std::string> command = target().manifest.command;
  const auto leads_to_server = [&](const std::string& word) {
    return std::ranges::any_of(ways_to_server,
                               [&](const auto& way) { return word.find(way.first) != std::string::npos; });
  };
  if (std::ranges::none_of(command, leads_to_server)) command.emplace_back("{server}");
  launch(std::move(command), ways_to_server);
}

bool McpClientProbe::happens_within(const std::function<bool()>& done, Duration limit) {
  poll_until(
      [&] {
        // What it wrote last may still be on its way into the transcript.
        const bool was_over = exit() && !is_mock_running("server");
        catch_up();
        return was_over || done();
      },
      limit);
  return done();
}

void McpClientProbe::wait_until(const std::function<bool()>& done, const std::string& what) {
  const Duration limit = options().timeout * (is_opening() ? kStartPatience : 1);
  if (happens_within(done, limit)) return;
  Interrupted interrupted = gave_up(what, limit);
  // The server refuses such messages, and the client may have stopped at that.
  namespace found = mcp_client::findings;
  for (const Observation& seen : normal_findings()) {
    const std::string_view code = seen.finding.code;
    if (code == found::kBadMessage || code == found::kShape || code == found::kMeta || code == found::kNotFirst)
      interrupted.finding = seen.finding;
  }
  throw Interrupted(interrupted);
}

const Message& McpClientProbe::await(std::string_view method) {
  wait_until([&] { return has_sent(method); }, fmt::format("sending {} to the server", method));
  return *all_sent(method).front();
}

void McpClientProbe::await_first_message() {
  wait_until([this] { return !is_opening(); }, "starting the server and writing to it");
}

void McpClientProbe::let_finish() {
  await_first_message();
  const auto deadline = Clock::now() + kFinishPatience * options().timeout;
  for (std::size_t seen = 0; seen < messages_.size() && Clock::now() < deadline;) {
    seen = messages_.size();
    // One that is known to exit by itself gets the time for that.
    const bool will_exit = ledger().has(mcp_client::occasions::kEndsWell);
    happens_within([&] { return messages_.size() > seen; },
                   will_exit ? options().timeout : std::min<Duration>(options().timeout, 2 * exit_patience()));
  }
}

std::vector<const Message*> McpClientProbe::all_sent(std::string_view method) const {
  std::vector<const Message*> found;
  for (const Connection& connection : connections_) {
    std::ranges::copy_if(connection.from_client, std::back_inserter(found),
                         [&](const Message* each) { return each->method.equals(method); });
  }
  return found;
}

const Message* McpClientProbe::answer(std::string_view id) const {
  for (const Connection& connection : connections_) {
    for (const Message* const each : connection.from_client) {
      if (!each->method.present() && same_value(each->id, wire::JsonView(id))) return each;
    }
  }
  return nullptr;
}

transcript::Transcript McpClientProbe::transcript() {
  if (is_launched()) catch_up();
  return transcript_;
}

void McpClientProbe::catch_up() {
  for (std::size_t index = 0;; ++index) {
    std::error_code not_yet;
    const std::uintmax_t size = std::filesystem::file_size(scratch() / (recording_name(index) + ".jsonl"), not_yet);
    if (not_yet) return;
    if (index == connections_.size()) connections_.emplace_back();
    Connection& connection = connections_[index];
    if (size == connection.bytes_read) continue;
    connection.bytes_read = size;
    const auto recorded_so_far = recording(recording_name(index));
    if (!recorded_so_far) continue;
    while (connection.entries_read < recorded_so_far->entries.size()) {
      const Entry& entry = recorded_so_far->entries[connection.entries_read];
      ++connection.entries_read;
      take(connection, entry);
    }
  }
}

void McpClientProbe::take(Connection& connection, const Entry& entry) {
  constexpr std::size_t kLargestShown = 16 * 1024;
  trace(entry);
  if (entry.data.size() <= kLargestShown) transcript_.entries.push_back(entry);
  const bool is_from_client = entry.from == Side::host;
  if (entry.kind == Entry::Kind::end) {
    connection.has_closed_stdin |= is_from_client;
    if (!is_from_client) connection.server_exit = {entry.exit_code, entry.signal};
    return;
  }
  if (entry.from == Side::log || !wire::JsonView(entry.data).present()) return;
  const wire::JsonView batch = wire::view_if_valid(entry.data);
  if (!batch.is_array() || mcp_client::revision_of(connection) != mcp::spec::revisions::kWithBatches)
    return take_message(connection, entry.data, is_from_client);
  for (const wire::JsonView element : batch.elements())
    take_message(connection, std::string(element.raw()), is_from_client);
}

void McpClientProbe::take_message(Connection& connection, std::string payload, bool is_from_client) {
  Message& message = messages_.emplace_back();
  message.payload = std::move(payload);
  message.number = messages_.size();
  if (const auto finding = run_context().suite.dialect.protocol.read({message.payload}, message)) {
    const wire::Finding cause = diagnose_bad_line(*finding, message.payload, "");
    // That is how a line that could not be read is answered.
    const bool is_error_without_id = !message.id.present() && message.error.is_object();
    if (is_from_client && !is_error_without_id)
      record({{mcp_client::findings::kBadMessage, rpc::describe(cause)}, excerpt(message.payload, cause.offset)});
    return;
  }
  if (is_from_client) mcp_client::audit(*this, connection, message);
  std::vector<const Message*>& earlier = is_from_client ? connection.from_client : connection.from_server;
  earlier.push_back(&message);
}

}  // namespace plugboard::conformance
