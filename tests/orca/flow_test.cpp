#include "orca/hosted.hpp"

namespace plugboard::test {
namespace {

// The whole flow under the shipped host. The first reply to each step is lost, and the step is then recovered with the
// plugin's own tools.
struct OrcaFlow : ::testing::WithParamInterface<std::tuple<std::string, std::string>>, HostedOrca {
  OrcaFlow() : HostedOrca(std::get<0>(GetParam())) {}

  std::string refusal(const std::string& tool, const std::string& arguments) {
    return text_at(ask(tool, arguments).body, "result.structuredContent.code");
  }
  void lose_reply(const std::string& command, const std::string& tool, const std::string& arguments) {
    site.fault(command, std::get<1>(GetParam()), "after");
    const Answer answer = ask(tool, arguments);
    EXPECT_EQ(site.count("faults"), 0) << tool;
    if (at(answer.body, "result.isError") == "true") return;
    EXPECT_CONTAINS(summary(answer), "unknown") << tool;
    plugin = start("orca");
  }
};

INSTANTIATE_TEST_SUITE_P(, OrcaFlow,
                         ::testing::Combine(::testing::Values("older", "current", "wrapper"),
                                            ::testing::Values("signal", "bad_json", "runtime_timeout")),
                         [](const auto& test) { return std::get<0>(test.param) + "_" + std::get<1>(test.param); });

TEST_P(OrcaFlow, SurvivesALostReplyAtEachStep) {
  const std::string here = "{'worktree':'id:w1'}";
  lose_reply("terminal create", "create_coordinator", here);
  EXPECT_EQ(text_at(use("create_coordinator", here), "result.terminal"), "term_1");

  lose_reply("run-create", "create_run", "{'objective':'Ship','fromTerminal':'term_1'}");
  EXPECT_EQ(at(use("coordinator_lookup", here), "result.runIds"), R"(["run_1"])");

  lose_reply("worker-start", "start_worker", OrcaSite::launch());
  EXPECT_EQ(refusal("start_worker", OrcaSite::launch()), "operation_unresolved");
  EXPECT_EQ(text_at(use("recovery_snapshot", "{'runId':'run_1'}"), "result.tasks.tasks.0.spec"), "hello");
  EXPECT_EQ(text_at(use("start_worker", OrcaSite::launch("second")), "result.dispatchId"), "ctx_2");

  site.mock({"ask", "--dispatch=ctx_1", "--body=Tabs or spaces?"});
  lose_reply("check", "receive_delivery", OrcaSite::kInbox);
  const std::string question = at(use("receive_delivery", OrcaSite::kInbox), "result");
  EXPECT_EQ(text_at(question, "messages.0.body"), "Tabs or spaces?");

  const std::string answer =
      "{'messageId':" + at(question, "messages.0.id") + ",'body':'Spaces','fromTerminal':'term_1'}";
  lose_reply("reply", "reply_message", answer);
  EXPECT_EQ(at(use("reply_message", answer), "result.duplicate"), "true");

  const std::string hint =
      "{'runId':'run_1','fromTerminal':'term_1','recipient':'dispatch:ctx_2','subject':'s','body':'b'}";
  lose_reply("orchestration send", "send_message", hint);
  EXPECT_EQ(text_at(use("send_message", hint), "result.message.to_handle"), "dispatch:ctx_2");

  site.mock({"finish", "--dispatch=ctx_1", "--body=Done"});
  const std::string ack = OrcaSite::ack_of(text_at(question, "deliveryId"));
  lose_reply("check", "ack_messages", ack);
  const std::string report = at(use("ack_messages", ack), "result");
  EXPECT_EQ(at(report, "count") + " " + text_at(report, "messages.0.body"), "1 Done");
  EXPECT_EQ(at(use("ack_messages", OrcaSite::ack_of(text_at(report, "deliveryId"))), "result.count"), "0");

  const std::string second = "{'dispatchId':'ctx_2'}";
  lose_reply("worker-stop", "stop_worker", second);
  const std::string stopped = at(use("stop_worker", second), "result");
  EXPECT_EQ(text_at(stopped, "state") + " " + at(stopped, "alreadySettled"), "stopped true");

  lose_reply("worker-release", "release_worker", OrcaSite::kFirst);
  EXPECT_EQ(text_at(use("show_worker", OrcaSite::kFirst), "lifecycle.releaseState"), "released");
  EXPECT_EQ(refusal("release_worker", OrcaSite::kFirst), "unsafe_release");

  EXPECT_EQ(site.count("terminals"), 1);
  EXPECT_EQ(site.count("runs"), 1);
  EXPECT_EQ(site.count("workers"), 2);
}

}  // namespace
}  // namespace plugboard::test
