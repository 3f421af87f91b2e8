#include "orca/fixture.hpp"

namespace plugboard::test {
namespace {

// With no MOCK_ORCA_GENERATION.
struct MockOrca : ::testing::Test, OrcaSite {
  MockOrca() : OrcaSite("") { open_run(); }

  // Its result, or its error's code.
  std::string orchestration(Words words) const {
    words.insert(words.begin(), "orchestration");
    const std::string out = cli(words).out;
    return at(out, "ok") == "true" ? wire::compact(at(out, "result")) : text_at(out, "error.code");
  }
  std::string start(const std::string& agent = "claude") const {
    return orchestration({"worker-start", "--spec=s", "--from=term_1", "--agent", agent});
  }
  std::string check(const std::string& flag = "--json") const {
    return orchestration({"check", "--terminal=term_1", flag});
  }
};

TEST_F(MockOrca, ReadsACommandLineAsOrcaDoes) {
  for (const Words& words : std::vector<Words>{{"nonsense"},
                                               {"run-list", "--unknown"},
                                               {"run-list", "--limit", "0"},
                                               {"run-show"},
                                               {"run-create", "--objective", "--json", "--from=term_1"},
                                               {"worker-read", "--dispatch=d", "--source=aut"}})
    EXPECT_EQ(orchestration(words), "invalid_argument");
  const Finished refused = cli({"nonsense"});
  EXPECT_EQ(refused.status, 1);
  EXPECT_CONTAINS(refused.out, "\n  \"id\": \"local\",\n");
  EXPECT_EQ(cli({"mock", "fault", "--on=start", "--kind=hang"}).status, 1);
  cli({"terminal", "create"});
  EXPECT_EQ(at(cli({"terminal", "list", "--limit", "1"}).out, "result.truncated"), "true");
}

TEST_F(MockOrca, ADeliveryComesAgainUntilItIsAcknowledged) {
  start();
  mock({"ask", "--dispatch=ctx_1", "--body=first"});
  EXPECT_EQ(at(check(), "replayed"), "false");
  mock({"ask", "--dispatch=ctx_1", "--body=second"});
  EXPECT_EQ(at(check(), "replayed"), "true");
  EXPECT_EQ(at(check(), "count"), "1");
  EXPECT_EQ(at(check("--peek"), "count"), "2");
  EXPECT_EQ(check("--ack=delivery_9"), "stale_delivery");
  for (int repeat = 0; repeat < 2; ++repeat) EXPECT_EQ(text_at(check("--ack=delivery_1"), "messages.0.body"), "second");
  orchestration({"run-create", "--objective=another", "--from=term_1"});
  EXPECT_EQ(check("--run=run_1"), "consumer_fenced");
}

TEST_F(MockOrca, AMutationHasAReceipt) {
  const auto create = [&](const std::string& objective, const std::string& id) {
    return orchestration({"run-create", "--from=term_1", "--objective", objective, "--retry-request", id});
  };
  const auto state_of = [&](const std::string& id) {
    return text_at(orchestration({"request-show", "--request", id}), "state");
  };
  EXPECT_EQ(at(create("a", "one"), "mutation.replayed"), "false");
  EXPECT_EQ(at(create("a", "one"), "mutation.replayed"), "true");
  EXPECT_EQ(create("b", "one"), "request_mismatch");
  fault("run-create", "signal");
  cli({"orchestration", "run-create", "--from=term_1", "--objective=a", "--retry-request=two"});
  EXPECT_EQ(create("a", "two"), "operation_unknown");
  EXPECT_EQ(state_of("one") + " " + state_of("two") + " " + state_of("three"), "completed pending absent");
  EXPECT_EQ(count("runs"), 2);
}

TEST_F(MockOrca, WorkersStopAndAreReleasedByItsRules) {
  for (int i = 0; i < 3; ++i) start();
  const auto after = [&](const std::string& verb, const std::string& worker) {
    const Finished finished = cli({"orchestration", "worker-" + verb, "--dispatch", worker});
    return text_at(finished.out, "result.state") + text_at(finished.out, "error.code") + " " +
           std::to_string(finished.status);
  };
  EXPECT_EQ(after("release", "ctx_1"), "dispatch_inactive 1");
  EXPECT_EQ(after("stop", "ctx_1"), "stopped 0");
  EXPECT_EQ(after("release", "ctx_1"), "retained 0");
  mock({"take-over", "--dispatch=ctx_2"});
  EXPECT_EQ(after("stop", "ctx_2"), "stop_unknown 1");
  EXPECT_EQ(after("stop", "ctx_2"), "dispatch_inactive 1");
  mock({"finish", "--dispatch=ctx_3"});
  EXPECT_EQ(after("release", "ctx_3"), "released 0");
  EXPECT_EQ(after("release", "ctx_3"), "already_released 0");
  EXPECT_EQ(text_at(orchestration({"worker-list", "--limit=1", "--cursor=workers.1"}), "workers.0.terminalState"),
            "retained");
}

TEST_F(MockOrca, AReadStartsAtTheNewestRowsAndItsCursorBelongsToItsSource) {
  start();
  start("antigravity");
  mock({"say", "--dispatch=ctx_1", "--text=last"});
  const std::string page = orchestration({"worker-read", "--dispatch=ctx_1", "--limit=1"});
  EXPECT_EQ(text_at(page, "transcript.messages.0.blocks.0.text"), "last");
  EXPECT_EQ(at(page, "transcript.limited"), "true");
  const std::string cursor = "--cursor=" + text_at(page, "cursor");
  EXPECT_EQ(at(orchestration({"worker-read", "--dispatch=ctx_1", cursor}), "cursor"), at(page, "cursor"));
  EXPECT_EQ(orchestration({"worker-read", "--dispatch=ctx_1", "--source=terminal", cursor}), "source_changed");
  EXPECT_EQ(orchestration({"worker-read", "--dispatch=ctx_2", cursor}), "cursor_invalid");
  EXPECT_EQ(orchestration({"worker-read", "--dispatch=ctx_2", "--source=transcript"}), "transcript_required");
}

}  // namespace
}  // namespace plugboard::test
