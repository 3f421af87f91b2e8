#include <map>

#include "orca/fixture.hpp"

namespace plugboard::test {
namespace {

// One test for each row of the manual's table of mended faults.
using OrcaMends = OrcaRun;
ON_BOTH_GENERATIONS(OrcaMends);

TEST_P(OrcaMends, AnOutcomeThatOrcaCallsUnknownIsNoRejection) {
  for (const char* kind : {"runtime_timeout", "runtime_unavailable"}) {
    fault("worker-start", kind, "after");
    const std::string reply = call("start_worker", launch(kind));
    EXPECT_EQ(text_at(reply, "code"), "outcome_unknown");
    EXPECT_EQ(text_at(call("start_worker", launch(kind)), "status"), "outcome_unknown");
    const std::string asked = "{'requestId':" + at(reply, "orchestrationRequestId") + "}";
    EXPECT_EQ(text_at(call("request_status", asked), "result.state"), "completed");
  }
  EXPECT_EQ(count("workers"), 2);
  for (const char* reply :
       {"{'ok':false}", "{'ok':true,'result':null}",
        "{'ok':false,'error':{'code':'other','data':{'recovery':{'disposition':'outcome_unknown'}}}}"}) {
    mock({"fault", "--on=worker-start", "--kind=reply", "--stdout", json(reply)});
    EXPECT_EQ(outcome("start_worker", launch(std::to_string(count("log")))), "outcome_unknown");
  }
  fault("terminal create", "runtime_unavailable", "after");
  EXPECT_EQ(outcome("create_coordinator", "{'worktree':'id:w2'}"), "outcome_unknown");

  std::string message = "{'runId':'run_1','fromTerminal':'term_1','recipient':'run:run_1','subject':'s','body':'b'}";
  fault("orchestration send", "runtime_timeout", "after");
  message.insert(1, "'retryRequest':" + at(call("send_message", message), "orchestrationRequestId") + ",");
  EXPECT_EQ(at(call("send_message", message), "result.mutation.replayed"), "true");
  EXPECT_EQ(count("messages"), 1);
}

TEST_P(OrcaMends, AReceiptWithExitStatus1IsKept) {
  fault("worker-start", "start_failed");
  const std::string failed = call("start_worker", launch());
  EXPECT_EQ(text_at(failed, "code") + " " + text_at(failed, "response.result.dispatchId"), "orca_rejected ctx_1");
  EXPECT_EQ(text_at(intent(), "status") + " " + text_at(intent(), "receipt.result.dispatchId"), "rejected ctx_1");
  fault("worker-start", "start_unknown");
  const std::string unseen = call("start_worker", launch("b"));
  EXPECT_EQ(text_at(unseen, "code") + " " + text_at(unseen, "response.result.dispatchId"), "outcome_unknown ctx_2");
  EXPECT_EQ(outcome("start_worker", launch("b")), "operation_unresolved");
  next_result("worker-start", "{'state':'outcome_unknown'}");
  EXPECT_EQ(outcome("start_worker", launch("with exit status 0")), "outcome_unknown");

  EXPECT_EQ(outcome("stop_worker", kFirst), "ok");
  fault("worker-stop", "stop_unknown");
  EXPECT_EQ(outcome("stop_worker", "{'dispatchId':'ctx_2'}"), "outcome_unknown");
  fault("worker-release", "release_unknown");
  EXPECT_EQ(outcome("release_worker", kFirst), "outcome_unknown");
  fault("terminal send", "not_accepted");
  EXPECT_EQ(outcome("send_prompt", "{'terminal':'term_1','text':'x'}"), "orca_rejected");
}

TEST_P(OrcaMends, ATranscriptIsReadToItsEnd) {
  call("start_worker", launch());
  mock({"say", "--dispatch=ctx_1", "--text=done"});
  const std::string read = at(call("read_worker_pages", kFirst), "result");
  EXPECT_EQ(text_at(read, "content.0.blocks.0.text") + " " + text_at(read, "content.1.blocks.0.text"), "hello done");
  EXPECT_EQ(at(read, "pages.0.items"), "2");
  EXPECT_EQ(at(read, "pages.1.items"), "0");
  EXPECT_EQ(text_at(read, "stopReason"), "end_of_pages");
  EXPECT_EQ(at(read, "integrity.complete"), "true");
  EXPECT_EQ(at(read, "integrity.warning"), "null");
}

TEST_P(OrcaMends, NoWindowsShellIsAskedFor) {
  EXPECT_EQ(cli({"terminal", "create", "--shell", "git-bash"}).status, 1);
  EXPECT_EQ(outcome("create_coordinator", "{'worktree':'id:w2'}"), "ok");
}

TEST_P(OrcaMends, WhatWasNeverSentMayBeTriedAgain) {
  const std::map<std::string, std::string> codes{{"no-such-orca", "orca_not_found"},
                                                 {"/no/such/orca.mjs", "orca_not_found"},
                                                 {folder.write("not-executable", ""), "process_failure"}};
  for (const auto& [cli, code] : codes) {
    environment["ORCA_BIN"] = cli;
    EXPECT_EQ(outcome("start_worker", launch()), code);
  }
  environment["ORCA_BIN"] = program("plugboard-mock-orca");
  for (const char* kind : {"not_sent", "runtime_unavailable"}) {
    fault("worker-start", kind);
    EXPECT_EQ(outcome("start_worker", launch()), "orca_rejected");
  }
  EXPECT_EQ(outcome("start_worker", launch()), "ok");
}

TEST_P(OrcaMends, TheGuardsKnowOrcasStates) {
  call("start_worker", launch());
  EXPECT_EQ(outcome("release_worker", kFirst), "unsafe_release");
  mock({"finish", "--dispatch=ctx_1"});
  const auto set = [&](const std::string& ownership, const std::string& release, const std::string& owner = "ctx_1") {
    mock({"patch", "--dispatch=ctx_1", "--with",
          json("{'resource':{'ownershipState':'" + ownership + "','releaseState':'" + release +
               "','ownerDispatchId':'" + owner + "'}}")});
  };
  for (const char* release : {"requested", "releasing", "unknown", "retained", "released"}) {
    set("owned", release);
    EXPECT_EQ(text_at(call("release_worker", kFirst), "state.releaseState"), release);
  }
  EXPECT_EQ(outcome("stop_worker", kFirst), "unsafe_stop");
  for (const char* ownership : {"external", "transferred", "user_owned"}) {
    set(ownership, "not_requested");
    EXPECT_EQ(outcome("stop_worker", kFirst) + " " + outcome("release_worker", kFirst), "unsafe_stop unsafe_release");
  }
  EXPECT_EQ(at(call("list_workers"), "lifecycle.0.userTakeover"), "true");
  set("owned", "not_requested", "ctx_9");
  EXPECT_EQ(at(call("stop_worker", kFirst), "state.owned"), "false");
  EXPECT_EQ(commands_with("worker-stop") + commands_with("worker-release"), 0);
}

TEST_P(OrcaMends, AStoppedWorkerHasNotFailed) {
  call("start_worker", launch());
  call("stop_worker", kFirst);
  EXPECT_EQ(at(call("show_worker", kFirst), "lifecycle"),
            json("{'dispatchStatus':'failed','mayRelease':true,'owned':true,'phase':'stopped','releaseState':"
                 "'not_requested','retainedReason':null,'settled':true,'userTakeover':false,'workerState':'stopped'}"));
  mock({"patch", "--dispatch=ctx_1", R"(--with={"workerState":"stop_unknown"})"});
  EXPECT_EQ(at(call("show_worker", kFirst), "lifecycle.settled"), "false");
}

TEST_P(OrcaMends, ATextCannotTurnIntoAFlag) {
  EXPECT_EQ(outcome("start_worker", launch("--model=x $(id)")), "ok");
  EXPECT_EQ(text_at(state(), "workers.0.spec"), "--model=x $(id)");
}

TEST_P(OrcaMends, AWaitOf0IsLeftOut) {
  EXPECT_EQ(outcome("send_prompt", "{'terminal':'term_1','text':'x','waitSubmitSeconds':0}"), "ok");
}

TEST_P(OrcaMends, AReplyCanNameItsSender) {
  call("start_worker", launch());
  mock({"ask", "--dispatch=ctx_1", "--body=Which?"});
  EXPECT_CONTAINS(call("reply_message", "{'messageId':'msg_1','body':'This'}"), "no_active_sender_terminal");
  EXPECT_EQ(outcome("reply_message", "{'messageId':'msg_1','body':'This','fromTerminal':'term_1'}"), "ok");
  environment["ORCA_TERMINAL_HANDLE"] = "term_1";
  EXPECT_EQ(at(call("reply_message", "{'messageId':'msg_1','body':'This'}"), "result.duplicate"), "true");
}

// The SDK sends no structuredContent with a result that the Runner would refuse.
TEST_P(OrcaMends, EveryResultFitsTheRunnersLimits) {
  next_result("status", R"('\u007f\u0085é')");
  EXPECT_CONTAINS(text_at(exchange("health").out, "result.content.0.text"), R"("\u007f\u0085é")");

  for (const std::string& awkward :
       {"[" + repeated("1,", 5000) + "1]", repeated("[", 30) + repeated("]", 30), json(R"({'\u0001':1})")}) {
    next_result("status", awkward);
    const std::string reply = exchange("health").out;
    EXPECT_EQ(at(reply, "result.structuredContent.shortened.textIsWhole"), "true");
    EXPECT_EQ(at(text_at(reply, "result.content.0.text"), "result"), awkward);
  }

  call("start_worker", launch());
  mock({"say", "--dispatch=ctx_1", "--times=3", "--text", std::string(100'000, 'x')});
  EXPECT_EQ(at(call("read_worker_pages", kFirst), "result.integrity.complete"), "true");
  mock({"say", "--dispatch=ctx_1", "--times=4", "--text", repeated("界", 33'000)});
  const std::string cut = call("read_worker_pages", kFirst);
  EXPECT_EQ(at(cut, "shortened.textIsWhole"), "false");
  EXPECT_EQ(at(cut, "result.integrity.complete"), "false");
  EXPECT_TRUE(text_at(cut, "result.content.7.blocks.0.text").ends_with("界…"));

  mock({"fault", "--on=status", "--kind=reply", "--stdout",
        json("{'ok':false,'error':[" + repeated("1,", 5000) + "1]}")});
  EXPECT_EQ(outcome("health"), "orca_rejected");
}

TEST_P(OrcaMends, ANulIsRefusedAndALongLineIsNot) {
  EXPECT_EQ(outcome("start_worker", launch(R"(a\u0000b)")), "invalid_arguments");
  EXPECT_EQ(outcome("start_worker", launch(repeated(R"(\ud83d\ude00)", 12000))), "ok");
}

TEST_P(OrcaMends, ACallHasOneDeadline) {
  call("send_prompt", "{'terminal':'term_1','text':'x','waitSubmitSeconds':30}");
  EXPECT_CONTAINS(log().back(), " --wait-submit=24 ");
  environment["ORCA_PLUGIN_TIMEOUT_SECS"] = "2";
  environment["ORCA_BIN"] = folder.write_program("stuck", "#!/bin/sh\ntrap '' TERM\nexec sleep 600");
  EXPECT_EQ(outcome("recovery_snapshot", "{'runId':'run_1'}"), "timeout");
  EXPECT_EQ(outcome("start_worker", launch()), "exit 1");
  EXPECT_CONTAINS(text_at(intent(), "error"), "timeout");
  environment["ORCA_PLUGIN_TIMEOUT_SECS"] = "soon";
  EXPECT_EQ(outcome("health"), "exit 2");
}

TEST_P(OrcaMends, ACharacterSplitAcrossReadsStaysWhole) {
  const std::string text = repeated("界", 40'000);
  for (const std::string shift : {"", "x", "xx"}) {
    const std::string shifted = shift + text;
    next_result("status", "'" + shifted + "'");
    EXPECT_TRUE(text_at(call("health"), "result") == shifted);
  }
}

}  // namespace
}  // namespace plugboard::test
