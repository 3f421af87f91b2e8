#include "plugboard/transcript/transcript.hpp"

#include <csignal>

#include "support/served.hpp"

namespace plugboard::test {
namespace {

using transcript::Transcript;

class Transcripts : public Served {
 protected:
  [[nodiscard]] Words recording(const Words& command) const {
    return concat({program("plugboard-mock"), "record", "-o", file, "--"}, command);
  }

  // The events of a turn that asks for permission, less the host's own ids.
  Words turn_of(const std::string& plugin) {
    const std::string instance = start(plugin);
    Words lines = prompt(instance, new_session(instance), "/permission").remaining_lines();
    for (std::string& line : lines) line = at(line, "data.update") + at(line, "data.stopReason");
    post(instance + "/stop");
    return lines;
  }

  std::string file = (data.path() / "recorded.jsonl").string();
};

TEST_F(Transcripts, RecordingChangesNoByteAndNoExitStatus) {
  std::string bytes = "{ \"jsonrpc\": \"2.0\", \"method\": \"m\" }\r\nnot JSON \xff\n";
  for (int i = 0; i < 300000; ++i) bytes += static_cast<char>(i * 7);
  const Finished finished = run(recording({"sh", "-c", "cat; printf oops >&2; exit 5"}), bytes);
  EXPECT_TRUE(finished.out == bytes);
  EXPECT_EQ(finished.err, "oops");
  EXPECT_EQ(finished.status, 5);
  EXPECT_EQ(Transcript::load(file).entries.back().exit_code, 5);
}

TEST_F(Transcripts, ATurnReplaysWithTheSameEventsInEachAgentDialect) {
  serve({"--permissions", "allow"});
  for (const std::string dialect : {"acp", "ora-ipc", "ora"}) {
    file = (data.path() / (dialect + ".jsonl")).string();
    const std::string kind = dialect == "ora" ? "kind = 'agent'\n" : "";
    data.add("live-" + dialect, dialect, recording({"plugboard-mock", dialect}), kind);
    data.add("replayed-" + dialect, dialect, {"plugboard-mock", "replay", file}, kind);
    const Words live = turn_of("live-" + dialect);
    EXPECT_CONTAINS(live.at(1), "permission: allow");
    EXPECT_EQ(turn_of("replayed-" + dialect), live) << dialect;
    EXPECT_EQ(run({program("plugboard-check"), "replay", file}).status, 0) << dialect;
    EXPECT_EQ(run({program("plugboard-check"), "replay", file, "--", "plugboard-mock", dialect}).status, 0) << dialect;
  }
}

TEST_F(Transcripts, CredentialsAreRedactedWhereverTheyTurnUp) {
  const std::string script = data.write("leaky.jsonc", R"({"on": [{"method": "invoke", "do": [
    {"reply": "${params.context.credentials.KEY}"}]}]})");
  const Finished finished = run(
      recording({"plugboard-mock", "executa", script}),
      R"({"jsonrpc":"2.0","id":1,"method":"invoke","params":{"note":"from-the-environment","context":{"credentials":{"KEY":"open-sesame"}}}})"
      "\n",
      {{"SOME_API_KEY", "from-the-environment"}});
  EXPECT_CONTAINS(finished.out, "open-sesame");
  EXPECT_LACKS(read_file(file), "open-sesame");
  EXPECT_LACKS(read_file(file), "from-the-environment");
  EXPECT_CONTAINS(read_file(file), R"("result":"[redacted]")");
}

TEST_F(Transcripts, OneThatAKillOrACrashCutShortStillOpens) {
  Program recorder(recording({"plugboard-mock", "executa"}));
  recorder.write("{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"health\"}\n");
  recorder.wait_for_output("ready");
  recorder.signal(process::signals::kKill);
  recorder.wait();
  const std::string text = read_file(file);
  EXPECT_EQ(Transcript::parse(text, file).entries.size(), 2);
  const Transcript cut = Transcript::parse(text.substr(0, text.size() - 9), file);
  EXPECT_TRUE(cut.cut_short);
  EXPECT_EQ(cut.entries.size(), 1);
}

TEST_F(Transcripts, AnEarlierRecordingIsNotOverwritten) {
  data.write("recorded.jsonl", "precious");
  run(recording({"true"}));
  EXPECT_EQ(read_file(file), "precious");
  EXPECT_EQ(Transcript::load(data.path() / "recorded-2.jsonl").entries.back().exit_code, 0);
}

TEST_F(Transcripts, ABrokenOneIsRefusedWithItsLine) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "empty"},
      {"{\"transcript\":2,\"dialect\":\"acp\"}\n", "newer than this program"},
      {"{\"transcript\":1,\"dialect\":\"acp\"}\n{\"from\":\"hots\"}\n", "line 2"}};
  for (const auto& [text, reason] : cases) {
    const Finished finished = run({program("plugboard-check"), "replay", data.write("broken.jsonl", text)});
    EXPECT_EQ(finished.status, 2);
    EXPECT_CONTAINS(finished.err, reason);
  }
}

}  // namespace
}  // namespace plugboard::test
