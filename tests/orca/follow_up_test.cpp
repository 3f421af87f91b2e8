#include "orca/fixture.hpp"
#include "plugboard/wire/encodings.hpp"

namespace plugboard::test {
namespace {

std::string message(const std::string& body = "More", const std::string& more = "") {
  return "{'runId':'run_1','fromTerminal':'term_1','recipient':'dispatch:ctx_1','subject':'s','body':'" + body + "'" +
         more + "}";
}

struct OrcaWorkerMail : OrcaRunWithWorker {
  size_t records() const {
    return std::ranges::count_if(std::filesystem::directory_iterator(journal), [](const auto& entry) {
      // Windows locks a folder with that file.
      return entry.is_regular_file() && entry.path().filename() != ".plugboard-draft-lock";
    });
  }
};
ON_BOTH_GENERATIONS(OrcaWorkerMail);

TEST_P(OrcaWorkerMail, AWorkerAtWorkGetsEveryMessageAndTheJournalKeepsNone) {
  EXPECT_EQ(text_at(call("send_message", message()), "result.message.id"), "msg_1");
  EXPECT_EQ(text_at(call("send_message", message()), "result.message.id"), "msg_2");
  EXPECT_EQ(records(), 0);
}

TEST_P(OrcaWorkerMail, AfterALostReplyItMayBeSentAgainOrRetried) {
  fault("orchestration send", "signal", "after");
  EXPECT_EQ(outcome("send_message", message()), "exit 1");
  EXPECT_EQ(outcome("send_message", message()), "ok");
  EXPECT_EQ(count("messages"), 2);

  fault("orchestration send", "runtime_timeout", "after");
  const std::string id = at(call("send_message", message()), "orchestrationRequestId");
  EXPECT_EQ(at(call("send_message", message("More", ",'retryRequest':" + id)), "result.mutation.replayed"), "true");
  EXPECT_EQ(count("messages"), 3);
  EXPECT_EQ(records(), 0);
}

TEST_P(OrcaWorkerMail, ARefusedMessageMayBeSentAgain) {
  refuse_next("orchestration send", "{'code':'runtime_error'}");
  EXPECT_EQ(outcome("send_message", message()), "orca_rejected");
  EXPECT_EQ(outcome("send_message", message()), "ok");
}

TEST_P(OrcaWorkerMail, OnlyACurrentOrcaMakesALostMessageToAFinishedWorkerALaunchInDoubt) {
  mock({"finish", "--dispatch=ctx_1"});
  fault("orchestration send", "signal", "after");
  EXPECT_EQ(outcome("send_message", message()), "exit 1");
  refuse_next("worker-show", "{'code':'dispatch_not_found'}");
  EXPECT_EQ(outcome("send_message", message()), is_current() ? "orca_rejected" : "ok");
  EXPECT_EQ(outcome("send_message", message()), is_current() ? "operation_unresolved" : "ok");
}

TEST_P(OrcaWorkerMail, OnlyACurrentOrcaNeedsTheJournalAndOnlyForTypesThatLaunch) {
  environment["ORCA_PLUGIN_STATE_DIR"] = "/proc/self/journal";
  EXPECT_EQ(outcome("send_message", message("a", ",'type':'question'")), "ok");
  for (const std::string type : {"status", "dispatch", "handoff"})
    EXPECT_EQ(outcome("send_message", message("a", ",'type':'" + type + "'")), is_current() ? "journal_failed" : "ok");
  EXPECT_EQ(count("messages"), is_current() ? 1 : 4);
}

struct OrcaFollowUp : ::testing::Test, OrcaSite {
  OrcaFollowUp() : OrcaSite("current") {
    open_run();
    call("start_worker", launch());
    finish_newest();
  }
  // A message would only be passed on to a follow-up that is still at work.
  void finish_newest() const { mock({"finish", "--dispatch=ctx_" + std::to_string(count("workers"))}); }
};

TEST_F(OrcaFollowUp, ARepeatGetsTheFirstReceipt) {
  const std::string first = call("send_message", message());
  EXPECT_EQ(text_at(first, "result.followUpOf") + " " + text_at(first, "result.dispatchId"), "ctx_1 ctx_2");
  finish_newest();
  const std::string second = call("send_message", message());
  EXPECT_EQ(at(second, "replayedFromJournal"), "true");
  EXPECT_EQ(at(second, "result"), at(first, "result"));
  EXPECT_EQ(text_at(call("send_message", message("Other")), "result.dispatchId"), "ctx_3");

  const std::string key = wire::sha256(json(
      "['follow_up',{'runId':'run_1','fromTerminal':'term_1','recipient':'dispatch:ctx_1','subject':'s','body':'More',"
      "'type':'status'}]"));
  EXPECT_EQ(text_at(read_file(journal / (key + ".json")), "status"), "confirmed");
}

TEST_F(OrcaFollowUp, ALostReplyIsNeverRetried) {
  for (const char* kind : {"signal", "no_output", "bad_json", "oversized", "runtime_timeout"}) {
    const size_t workers = count("workers");
    fault("orchestration send", kind, "after");
    EXPECT_NE(outcome("send_message", message(kind)), "ok");
    finish_newest();
    EXPECT_EQ(outcome("send_message", message(kind)), "operation_unresolved");
    EXPECT_EQ(outcome("send_message", message(kind, ",'retryRequest':'0123abcd-0000-4000-8000-0123456789ab'")),
              "recovery_read_only_first");
    EXPECT_EQ(count("workers"), workers + 1) << kind;
  }
}

TEST_F(OrcaFollowUp, ItEndsAsAStartDoes) {
  fault("orchestration send", "start_failed");
  const std::string failed = call("send_message", message());
  EXPECT_EQ(text_at(failed, "code") + " " + text_at(failed, "response.result.dispatchId"), "orca_rejected ctx_2");
  EXPECT_EQ(outcome("send_message", message()), "previously_rejected");
  fault("orchestration send", "start_unknown");
  EXPECT_EQ(outcome("send_message", message("Other")), "outcome_unknown");
  EXPECT_EQ(outcome("send_message", message("Other")), "operation_unresolved");
  EXPECT_EQ(count("workers"), 3);
}

TEST_F(OrcaFollowUp, ARefusalIsRememberedUnlessOrcaSaysThatItHadNoEffect) {
  refuse_next("orchestration send", "{'code':'worker_unverifiable','data':{'effectsApplied':false}}");
  EXPECT_EQ(outcome("send_message", message()), "orca_rejected");
  refuse_next("orchestration send", "{'code':'runtime_error'}", "after");
  EXPECT_EQ(outcome("send_message", message()), "orca_rejected");
  finish_newest();
  EXPECT_EQ(outcome("send_message", message()), "previously_rejected");
  EXPECT_EQ(count("workers"), 2);
}

TEST_F(OrcaFollowUp, ACopyOfThePluginLeavesTheRecordOfARunningSendAlone) {
  mock({"patch", "--dispatch=ctx_1", R"(--with={"dispatchStatus":"dispatched"})"});
  StalledCall first(*this, "send_message", message());
  environment["ORCA_PLUGIN_TIMEOUT_SECS"] = "0.2";
  EXPECT_CONTAINS(text_at(call("send_message", message()), "message"), "waited for another copy");
  environment.erase("ORCA_PLUGIN_TIMEOUT_SECS");
  finish_newest();
  EXPECT_EQ(text_at(first.finish(), "result.dispatchId"), "ctx_2");
  finish_newest();
  EXPECT_EQ(at(call("send_message", message()), "replayedFromJournal"), "true");
}

TEST_F(OrcaFollowUp, TheTerminalThenBelongsToTheFollowUp) {
  call("send_message", message());
  EXPECT_EQ(outcome("stop_worker", kFirst) + " " + outcome("release_worker", kFirst), "unsafe_stop unsafe_release");
  EXPECT_EQ(text_at(call("stop_worker", "{'dispatchId':'ctx_2'}"), "result.state"), "stopped");
}

}  // namespace
}  // namespace plugboard::test
