#include "orca/fixture.hpp"
#include "plugboard/process/shell.hpp"
#include "plugboard/wire/encodings.hpp"

namespace plugboard::test {
namespace {

namespace fs = std::filesystem;

struct OrcaJournal : OrcaRun {
  const std::string identity = json(
      "{'runId':'run_1','fromTerminal':'term_1','agent':'claude','worktree':'id:w1','spec':'hello','taskTitle':null,"
      "'model':null,'effort':null}");

  void store(const std::string& status, const std::string& more = "", const std::string& key = kKey) const {
    folder.write(record.string(), json("{'status':'" + status + "','kind':'worker_start','identity':" + identity +
                                       more + ",'key':'" + key + "','updatedAt':'2026-10-13T08:00:00.000Z'}"));
  }
};
ON_BOTH_GENERATIONS(OrcaJournal);

TEST_P(OrcaJournal, ARecordHasTheKnownKeyAndForm) {
  EXPECT_EQ(intent(), json("{'key':'" + std::string(kKey) + "','status':'not_recorded'}"));
  EXPECT_FALSE(fs::exists(journal));
  const std::string receipt = call("start_worker", launch());
  const std::string text = read_file(record);
  const std::string time = text_at(text, "updatedAt");
  EXPECT_EQ(text, json("{'status':'confirmed','kind':'worker_start','identity':") + identity + json(",'receipt':") +
                      receipt + json(",'key':'" + std::string(kKey) + "','updatedAt':'" + time + "'}"));
  EXPECT_EQ(time.size(), 24);
  EXPECT_EQ(wire::iso_time(std::chrono::system_clock::time_point(86'400'007ms)), "1970-01-02T00:00:00.007Z");
}

TEST_P(OrcaJournal, ARecordIsPrivateAndAloneInItsFolder) {
  call("start_worker", launch());
  EXPECT_EQ(fs::status(journal).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(record).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(std::distance(fs::directory_iterator(journal), {}), 1);
}

TEST_P(OrcaJournal, TheKeyEscapesOnlyWhatJavaScriptDoes) {
  std::string expected = identity;
  expected.replace(expected.find("hello"), 5, "\\u001f\\b\\f\\n\\r\\t\\\\/\x7f\u2028é");
  EXPECT_EQ(
      text_at(call("worker_launch_intent", launch(R"(\u001F\u0008\f\n\r\t\\\/\u007f\u2028\u00e9)")), "result.key"),
      wire::sha256(R"(["worker_start",)" + expected + "]"));
}

TEST_P(OrcaJournal, ARepeatGetsTheFirstReceipt) {
  const std::string first = call("start_worker", launch());
  const std::string second = call("start_worker", launch());
  EXPECT_EQ(at(first, "replayedFromJournal"), "");
  EXPECT_EQ(at(second, "replayedFromJournal"), "true");
  EXPECT_EQ(at(second, "result"), at(first, "result"));
  EXPECT_EQ(text_at(call("start_worker", launch("another")), "result.dispatchId"), "ctx_2");
}

TEST_P(OrcaJournal, RecordsOfTheNodePluginOpenAsTheyAre) {
  folder.write((journal / (kKey + std::string(".123.tmp"))).string(), "{");
  store("confirmed", R"(,'receipt':{'ok':true,'operation':'start_worker','result':{'cut':'\ud83d'},'requestId':null})");
  EXPECT_EQ(text_at(call("start_worker", launch()), "result.cut"), "\uFFFD");
  folder.write(record.string(), "\xef\xbb\xbf \r\n" + read_file(record) + "\r\n");
  EXPECT_EQ(outcome("start_worker", launch()), "ok");
  store("rejected", ",'error':'no such agent'");
  EXPECT_EQ(outcome("start_worker", launch()), "previously_rejected");
  for (const char* status : {"pending", "outcome_unknown"}) {
    store(status);
    const std::string refusal = call("start_worker", launch());
    EXPECT_EQ(text_at(refusal, "code"), "operation_unresolved");
    EXPECT_EQ(text_at(refusal, "status"), status);
    EXPECT_EQ(text_at(refusal, "key"), kKey);
    EXPECT_EQ(text_at(refusal, "runId"), "run_1");
  }
  EXPECT_EQ(count("workers"), 0);
  fs::remove(record);
  EXPECT_EQ(outcome("start_worker", launch()), "ok");
}

TEST_P(OrcaJournal, ADamagedRecordLaunchesNothing) {
  const auto expect_unreadable = [&](const std::string& cause) {
    EXPECT_EQ(outcome("start_worker", launch()), "journal_unreadable");
    EXPECT_CONTAINS(text_at(call("worker_launch_intent", launch()), "message"), cause);
  };
  folder.write(record.string(), "");
  expect_unreadable("is not JSON");
  store("pending", "", "another");
  expect_unreadable("another key");
  store("not_recorded");
  expect_unreadable("unknown status");
  store("confirmed");
  expect_unreadable("no receipt");
  EXPECT_EQ(count("workers"), 0);
}

TEST_P(OrcaJournal, NothingIsLaunchedThatCannotBeRecorded) {
  environment["ORCA_PLUGIN_STATE_DIR"] = "/proc/self/journal";
  EXPECT_EQ(outcome("start_worker", launch()), "journal_failed");
  EXPECT_EQ(count("workers"), 0);
}

TEST_P(OrcaJournal, ItsDefaultPlaceIsTheXdgStateDirectory) {
  environment.insert({{"HOME", folder.path().string()}, {"XDG_STATE_HOME", "relative"}});
  environment["ORCA_PLUGIN_STATE_DIR"] = "";
  call("start_worker", launch());
  EXPECT_TRUE(fs::exists(folder.path() / ".local/state/plugboard/orca" / record.filename()));
  environment["XDG_STATE_HOME"] = (folder.path() / "xdg").string();
  call("start_worker", launch());
  EXPECT_TRUE(fs::exists(folder.path() / "xdg/plugboard/orca" / record.filename()));
}

TEST_P(OrcaJournal, TheRecordIsThereBeforeTheCliStarts) {
  environment["ORCA_BIN"] = folder.write_program(
      "orca.sh", "#!/bin/sh\necho '{\"ok\":true,\"result\":'; cat \"$ORCA_PLUGIN_STATE_DIR\"/*.json; echo '}'");
  EXPECT_EQ(text_at(call("start_worker", launch()), "result.status"), "pending");
}

TEST_P(OrcaJournal, ALostReplyIsNeverRetried) {
  for (const char* kind : {"signal", "no_output", "bad_json", "oversized"}) {
    fault("worker-start", kind, "after");
    EXPECT_EQ(outcome("start_worker", launch(kind)), "exit 1");
    EXPECT_EQ(text_at(call("start_worker", launch(kind)), "status"), "outcome_unknown");
  }
  EXPECT_EQ(count("workers"), 4);
}

TEST_P(OrcaJournal, OrcasRefusalIsRemembered) {
  mock({"close", "--terminal=term_1"});
  EXPECT_EQ(text_at(call("start_worker", launch()), "response.error.code"), "terminal_handle_stale");
  EXPECT_CONTAINS(call("start_worker", launch()), "previously_rejected");
}

TEST_P(OrcaJournal, CopiesOfThePluginLaunchOnceBetweenThem) {
  constexpr int kIntents = 20;
  std::string requests;
  for (int i = 0; i < kIntents; ++i) requests += request("start_worker", launch(std::to_string(i)));
  const Words command = process::shell_command(process::shell_word(program("plugboard-orca")) + " < " +
                                               process::shell_word(folder.write("requests", requests)));
  std::vector<std::unique_ptr<Program>> copies(4);
  for (auto& copy : copies) copy = std::make_unique<Program>(command, environment);
  for (const auto& copy : copies) EXPECT_EQ(copy->wait().code, 0) << copy->err;
  EXPECT_EQ(count("workers"), kIntents);
}

}  // namespace
}  // namespace plugboard::test
