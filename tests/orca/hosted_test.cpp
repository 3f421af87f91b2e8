#include "orca/hosted.hpp"

namespace plugboard::test {
namespace {

struct OrcaServed : ::testing::WithParamInterface<std::string>, HostedOrca {
  OrcaServed() : HostedOrca(GetParam()) {}
};
INSTANTIATE_TEST_SUITE_P(, OrcaServed, ::testing::Values("older", "current", "wrapper"), param_as_name);

TEST_P(OrcaServed, AWholeCollaboration) {
  const std::string worktree = "'worktree':'id:" + text_at(use("list_workspaces", "{}"), "result.worktrees.0.id") + "'";
  const std::string from =
      "'fromTerminal':" + at(use("create_coordinator", "{" + worktree + "}"), "result.terminal.handle");
  const std::string run = "'runId':" + at(use("create_run", "{'objective':'Ship'," + from + "}"), "result.run.id");
  const std::string inbox = run + "," + from;
  const auto start_worker = [&](const std::string& agent) {
    return text_at(use("start_worker", "{" + inbox + "," + worktree + ",'agent':'" + agent + "','spec':'Work'}"),
                   "result.dispatchId");
  };
  const Words workers{start_worker("claude"), start_worker("codex"), start_worker("antigravity")};
  const auto of = [](const std::string& worker) { return "{'dispatchId':'" + worker + "'}"; };

  site.mock({"ask", "--dispatch", workers[0], "--body", "Tabs or spaces?"});
  EXPECT_EQ(at(use("check_messages", "{" + inbox + "}"), "result.count"), "1");
  const std::string delivery = at(use("receive_delivery", "{" + inbox + "}"), "result");
  EXPECT_EQ(text_at(delivery, "messages.0.body"), "Tabs or spaces?");
  const std::string answered =
      use("reply_message", "{'messageId':" + at(delivery, "messages.0.id") + ",'body':'Spaces'," + from + "}");
  EXPECT_EQ(text_at(answered, "result.message.to_handle"), "dispatch:" + workers[0]);
  use("send_message", "{" + inbox + ",'recipient':'dispatch:" + workers[1] + "','subject':'Style','body':'Spaces'}");
  EXPECT_EQ(text_at(ask("release_worker", of(workers[0])).body, "result.structuredContent.code"), "unsafe_release");

  for (const std::string& worker : workers) {
    site.mock({"say", "--dispatch", worker, "--text", "Finished " + worker});
    site.mock({"finish", "--dispatch", worker});
  }
  const std::string next = use("ack_messages", "{" + inbox + ",'deliveryId':" + at(delivery, "deliveryId") + "}");
  EXPECT_EQ(at(next, "result.count"), "3");
  EXPECT_EQ(text_at(next, "result.messages.2.type"), "worker_done");
  EXPECT_EQ(at(use("ack_messages", "{" + inbox + ",'deliveryId':" + at(next, "result.deliveryId") + "}"),
               "result.deliveryId"),
            "null");

  for (const std::string& worker : workers) {
    EXPECT_EQ(text_at(use("show_worker", of(worker)), "lifecycle.phase"), "worker_done");
    const std::string transcript = use("read_worker_pages", of(worker));
    EXPECT_CONTAINS(at(transcript, "result.content.1"), "Finished " + worker);
    EXPECT_EQ(at(transcript, "result.integrity.complete"), worker == workers[2] ? "false" : "true");
    EXPECT_EQ(text_at(use("release_worker", of(worker)), "result.state"), "released");
  }
  EXPECT_EQ(at(use("recovery_snapshot", "{" + run + "}"), "result.workers.counts"), R"({"released":3})");
  EXPECT_EQ(text_at(use("create_coordinator", "{" + worktree + "}"), "result.status"), "reused");
  EXPECT_EQ(site.count("terminals"), 1);
}

TEST_P(OrcaServed, ALostLaunchIsUnknownAndCanBeLookedUpAfterARestart) {
  site.open_run();
  site.fault("worker-start", "signal", "after");
  EXPECT_CONTAINS(summary(ask("start_worker", OrcaSite::launch())), "unknown");
  plugin = start("orca");
  EXPECT_EQ(text_at(use("worker_launch_intent", OrcaSite::launch()), "result.status"), "outcome_unknown");
  EXPECT_EQ(text_at(use("list_workers", "{}"), "lifecycle.0.phase"), "input_accepted");
}

}  // namespace
}  // namespace plugboard::test
