#include "orca/fixture.hpp"

namespace plugboard::test {
namespace {

struct MockCurrentOrca : ::testing::Test, OrcaSite {
  MockCurrentOrca() : OrcaSite("current") { open_run(); }

  // What it printed, and then its exit status.
  std::string printed(Words words) const {
    words.insert(words.begin(), "orchestration");
    const Finished finished = cli(words);
    return finished.out + std::to_string(finished.status);
  }
  std::string full(Words words) const {
    words.insert(words.begin(), "orchestration");
    words.emplace_back("--full");
    return cli(words).out;
  }

  const Words start{"worker-start", "--spec=Write it", "--from=term_1", "--agent=claude"};
};

TEST_F(MockCurrentOrca, OnlyItsOrchestrationCommandsTakeFull) {
  EXPECT_EQ(text_at(full({"run-list"}), "result.runs.0.coordinator_handle"), "term_1");
  EXPECT_EQ(text_at(cli({"terminal", "list", "--full"}).out, "error.code"), "invalid_argument");
  EXPECT_EQ(text_at(cli({"terminal", "list"}).out, "_meta.runtimeId"), "mock");

  environment["MOCK_ORCA_GENERATION"] = "older";
  const std::string refusal = full(start);
  EXPECT_EQ(text_at(refusal, "id") + " " + text_at(refusal, "error.code"), "local invalid_argument");
  EXPECT_CONTAINS(at(refusal, "error.data.validFlags"), "spec");
  EXPECT_EQ(count("workers"), 0);

  environment["MOCK_ORCA_GENERATION"] = "newest";
  EXPECT_CONTAINS(cli({"status"}).err, "MOCK_ORCA_GENERATION must be older or current");
}

TEST_F(MockCurrentOrca, ItsConciseViewHasNoEnvelopeOwnerCoordinatorOrSpec) {
  const auto expect_view = [&](const Words& words, const std::string& result) {
    EXPECT_EQ(printed(words), json("{'ok':true,'result':" + result + "}\n0"));
  };
  expect_view(start, "{'dispatchId':'ctx_1','runId':'run_1','state':'ready','taskId':'task_1','terminal':'term_2'}");
  expect_view({"worker-show", "--dispatch=ctx_1"},
              "{'dispatchId':'ctx_1','stage':'input_accepted','state':'ready','taskId':'task_1','terminal':'term_2',"
              "'terminalState':'active'}");
  expect_view({"worker-list", "--run=run_1"},
              "{'scope':{'run':'run_1','source':'flag'},'workers':[{'dispatchId':'ctx_1','state':'ready','taskId':"
              "'task_1','terminal':'term_2','terminalState':'active'}]}");
  expect_view({"task-list", "--run=run_1"},
              "{'runId':'run_1','tasks':[{'id':'task_1','status':'dispatched','title':'Write it'}]}");
  expect_view({"run-list"}, "{'runs':[{'id':'run_1','objective':'test'}]}");
  expect_view({"send", "--from=term_1", "--to=dispatch:ctx_1", "--subject=s"}, "{'messageId':'msg_1'}");
  expect_view({"run-create", "--objective=next", "--from=term_1"}, "{'objective':'next','runId':'run_2'}");
}

TEST_F(MockCurrentOrca, AStartThatIsNotReadyEndsDifferentlyInEachView) {
  const auto ending = [&](const std::string& kind, const std::string& flag) {
    fault("worker-start", kind);
    const Finished finished = cli({"orchestration", "worker-start", "--spec=s", "--from=term_1", "--agent=a", flag});
    EXPECT_EQ(at(finished.out, "error"), "");
    return at(finished.out, "ok") + " " + text_at(finished.out, "result.state") + " " + std::to_string(finished.status);
  };
  EXPECT_EQ(ending("start_failed", "--json"), "false failed 1");
  EXPECT_EQ(ending("start_failed", "--full"), "true failed 1");
  EXPECT_EQ(ending("start_unknown", "--json"), "true outcome_unknown 0");
  EXPECT_EQ(ending("start_unknown", "--full"), "true outcome_unknown 1");
}

TEST_F(MockCurrentOrca, ACheckAcknowledgesAsItReadsAndOnlyItsRequestIdReplaysIt) {
  printed(start);
  mock({"ask", "--dispatch=ctx_1", "--body=first"});
  const Words check{"check", "--terminal=term_1", "--retry-request=one"};
  EXPECT_EQ(
      printed(check),
      json("{'ok':true,'result':{'messages':[{'body':'first','from':'ctx_1','id':'msg_1','type':'question'}]}}\n0"));
  EXPECT_EQ(at(full({"check", "--terminal=term_1"}), "result.count"), "0");

  mock({"ask", "--dispatch=ctx_1", "--body=second"});
  const std::string replay = at(full(check), "result");
  EXPECT_EQ(text_at(replay, "messages.0.body") + " " + text_at(replay, "deliveryId"), "first delivery_1");
  EXPECT_EQ(at(replay, "deliveryAcknowledged") + " " + at(replay, "mutation.replayed"), "true true");

  const std::string acknowledged = at(full({"check", "--terminal=term_1", "--ack=delivery_1"}), "result");
  EXPECT_EQ(text_at(acknowledged, "acknowledged") + " " + at(acknowledged, "count"), "delivery_1 0");
  EXPECT_EQ(at(full({"check", "--terminal=term_1", "--peek"}), "result.count"), "1");
}

TEST_F(MockCurrentOrca, ASendToAFinishedWorkerStartsAFollowUp) {
  const auto send = [&](const std::string& worker, const std::string& type = "status") {
    return full({"send", "--from=term_1", "--to=dispatch:" + worker, "--subject=More", "--type=" + type});
  };
  const auto launched = [&](const std::string& worker) {
    const std::string result = at(send(worker), "result");
    return text_at(result, "delivery") + " " + text_at(result, "followUpOf") + " " + text_at(result, "dispatchId");
  };
  printed(start);
  mock({"finish", "--dispatch=ctx_1"});
  EXPECT_EQ(text_at(send("ctx_1", "question"), "error.code"), "dispatch_inactive");
  EXPECT_EQ(launched("ctx_1"), "follow_up ctx_1 ctx_2");
  EXPECT_EQ(text_at(full({"worker-show", "--dispatch=ctx_1"}), "result.terminalResource.ownerDispatchId"), "ctx_2");
  EXPECT_EQ(text_at(send("ctx_1"), "result.message.to_handle"), "dispatch:ctx_2");

  full({"worker-stop", "--dispatch=ctx_2"});
  EXPECT_EQ(launched("ctx_1"), "reopened ctx_2 ctx_3");
  printed({"worker-start", "--spec=s", "--from=term_1", "--agent=antigravity"});
  full({"worker-stop", "--dispatch=ctx_4"});
  EXPECT_EQ(launched("ctx_4"), "started_fresh ctx_4 ctx_5");
}

TEST_F(MockCurrentOrca, ACoordinatorKeepsItsEarlierRunAndHasNoWorkersRights) {
  printed(start);
  mock({"finish", "--dispatch=ctx_1"});
  EXPECT_EQ(text_at(full({"reply", "--id=msg_1", "--body=b", "--from=term_1"}), "error.code"), "dispatch_inactive");
  EXPECT_EQ(
      text_at(full({"send", "--from=term_1", "--to=run:run_1", "--subject=s", "--type=escalation"}), "error.code"),
      "sender_not_assignee");
  printed({"run-create", "--objective=next", "--from=term_1"});
  EXPECT_EQ(at(full({"check", "--run=run_1", "--terminal=term_1"}), "result.count"), "1");
}

}  // namespace
}  // namespace plugboard::test
