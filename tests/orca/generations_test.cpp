#include <fmt/core.h>

#include "orca/fixture.hpp"

namespace plugboard::test {
namespace {

// The plugin's way to the whole record, within one process.
struct OrcaGenerations : ::testing::Test, OrcaSite {
  OrcaGenerations() : OrcaSite("older") {
    open_run();
    play("older");
    wrap(R"(exec "$MOCK" "$@")");
  }

  void play(const std::string& generation) const { folder.write("generation", generation); }
  void wrap(const std::string& script) {
    environment["MOCK"] = program("plugboard-mock-orca");
    environment["ORCA_BIN"] = folder.write_program(
        "orca.sh", "#!/bin/sh\nexport MOCK_ORCA_GENERATION=$(cat \"${0%/*}/generation\")\n" + script);
  }
  std::string ask(const std::string& tool, const std::string& arguments = "{}") {
    if (!plugin) plugin.emplace(Words{program("plugboard-orca")}, environment);
    plugin->out.clear();
    plugin->write(request(tool, arguments));
    plugin->wait_for_output("\n");
    return at(plugin->out, "result.structuredContent");
  }

  const std::string usage_error = R"(echo '{"id":"local","ok":false,"error":{"code":"invalid_argument",)"
                                  R"("message":"Unknown flag --full"}}'; exit 1)";
  std::optional<Program> plugin;
};

TEST_F(OrcaGenerations, ARefusedChangeIsSentOnceMoreAndTheRefusalIsRemembered) {
  EXPECT_EQ(text_at(ask("start_worker", launch()), "result.dispatchId"), "ctx_1");
  EXPECT_EQ(text_at(ask("stop_worker", kFirst), "result.state"), "stopped");
  EXPECT_EQ(commands_with("--full"), 1);
  EXPECT_EQ(count("workers"), 1);
}

TEST_F(OrcaGenerations, ARefusedReadIsRememberedToo) {
  EXPECT_EQ(at(ask("list_workers"), "ok"), "true");
  EXPECT_EQ(at(ask("start_worker", launch()), "ok"), "true");
  EXPECT_EQ(commands_with("--full"), 1);
}

TEST_F(OrcaGenerations, ARefusalThatListsNoFlagsIsConfirmedByARead) {
  wrap("case \"$*\" in *--full*) " + usage_error + ";; esac\nexec \"$MOCK\" \"$@\"");
  EXPECT_EQ(text_at(ask("start_worker", launch()), "result.dispatchId"), "ctx_1");
  EXPECT_EQ(count("workers"), 1);
}

TEST_F(OrcaGenerations, AnotherUsageErrorRepeatsNoLaunchAndIsNotRemembered) {
  play("current");
  wrap("[ \"$2\" = worker-start ] || exec \"$MOCK\" \"$@\"\n\"$MOCK\" \"$@\" >/dev/null\n" + usage_error);
  EXPECT_EQ(text_at(ask("start_worker", launch()), "code"), "orca_rejected");
  EXPECT_EQ(count("workers"), 1);
  ask("show_worker", kFirst);
  EXPECT_EQ(commands_with("worker-show"), 1);
  EXPECT_CONTAINS(log().back(), "--full");
}

TEST_F(OrcaGenerations, ALaunchWhoseRefusalCannotBeConfirmedMayBeTriedAgain) {
  play("current");
  refuse_next("worker-start", "{'code':'invalid_argument'}");
  fault("run-list", "signal");
  EXPECT_EQ(text_at(ask("start_worker", launch()), "code"), "process_failure");
  EXPECT_EQ(count("workers"), 0);
  EXPECT_EQ(at(ask("start_worker", launch()), "ok"), "true");
}

TEST_F(OrcaGenerations, AnUpdateOfOrcaIsNoticed) {
  ask("start_worker", launch());
  play("current");
  EXPECT_EQ(at(ask("show_worker", kFirst), "lifecycle.owned"), "true");

  play("older");
  EXPECT_EQ(at(ask("show_worker", kFirst), "lifecycle.owned"), "true");
  play("current");
  EXPECT_EQ(text_at(ask("start_worker", launch("seen in the concise view")), "result.dispatchId"), "ctx_2");
  EXPECT_EQ(text_at(ask("start_worker", launch("seen whole")), "result.stage"), "input_accepted");
  EXPECT_EQ(count("workers"), 3);
}

// As after an update of Orca, or behind a script that drops the flag.
struct OrcaConciseView : OrcaGenerations {
  OrcaConciseView() {
    play("current");
    wrap(R"(for word; do shift; [ "$word" = --full ] || set -- "$@" "$word"; done; exec "$MOCK" "$@")");
  }
};

TEST_F(OrcaConciseView, AFailedStartIsRejected) {
  fault("worker-start", "start_failed");
  const std::string failed = call("start_worker", launch());
  EXPECT_EQ(at(failed, "response.ok") + " " + text_at(failed, "code"), "false orca_rejected");
  EXPECT_EQ(text_at(failed, "message"), "the worker of dispatch ctx_1 failed: the agent never became ready");
  EXPECT_EQ(outcome("start_worker", launch()), "previously_rejected");

  mock({"fault", "--on=worker-start", "--kind=reply", "--status=1", "--stdout", json("{'ok':false,'result':{}}")});
  EXPECT_EQ(outcome("start_worker", launch("with no state")), "orca_rejected");
}

TEST_F(OrcaConciseView, AStartInDoubtIsNeitherASuccessNorAFailure) {
  fault("worker-start", "start_unknown");
  const std::string unobserved = call("start_worker", launch());
  EXPECT_EQ(at(unobserved, "exitCode") + " " + text_at(unobserved, "code"), "0 outcome_unknown");
  EXPECT_CONTAINS(text_at(unobserved, "message"), "orca_show_worker at dispatch ctx_1");
  EXPECT_EQ(outcome("start_worker", launch()), "operation_unresolved");

  for (const char* state : {"outcome_unknown", "starting", "start_unknown", "stopped"}) {
    for (const char* ok : {"true", "false"}) {
      const std::string reply = fmt::format(R"({{"ok":{},"result":{{"state":"{}"}}}})", ok, state);
      mock({"fault", "--on=worker-start", "--kind=reply", "--stdout", reply});
      EXPECT_EQ(outcome("start_worker", launch(std::to_string(count("log")))), "outcome_unknown") << reply;
    }
  }
}

TEST_F(OrcaConciseView, TheGuardsDoNotGuessAnOwner) {
  call("start_worker", launch());
  EXPECT_EQ(outcome("stop_worker", kFirst), "unsafe_stop");
}

TEST_F(OrcaConciseView, ADeliveryWithNoIdIsKeptAndGetsOne) {
  call("start_worker", launch());
  mock({"ask", "--dispatch=ctx_1", "--body=a"});
  const std::string id = text_at(call("receive_delivery", kInbox), "result.deliveryId");
  EXPECT_EQ(text_at(call("receive_delivery", kInbox), "result.messages.0.body"), "a");
  for (int repeat = 0; repeat < 2; ++repeat) EXPECT_EQ(at(call("ack_messages", ack_of(id)), "result.messages"), "[]");
}

}  // namespace
}  // namespace plugboard::test
