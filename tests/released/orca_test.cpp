#include "orca/fixture.hpp"

namespace plugboard::test {
namespace {

// The journal and the mock's state as release 70f2ad3 left them: a coordinator, a Run, a worker that has finished, a
// start that failed, a start whose reply was lost, and a Delivery that was not acknowledged.
struct ReleasedOrca : ::testing::TestWithParam<std::string>, OrcaSite {
  ReleasedOrca() : OrcaSite(GetParam()) {
    std::filesystem::create_directories(journal);
    std::filesystem::copy(source_path("tests/released/stored/orca/journal"), journal);
    std::filesystem::copy(source_path("tests/released/stored/orca/orca"), folder.path() / "orca");
  }
};
ON_BOTH_GENERATIONS(ReleasedOrca);

TEST_P(ReleasedOrca, ItsJournalStillGuardsItsLaunches) {
  const std::string replayed = call("start_worker", launch());
  EXPECT_EQ(text_at(replayed, "result.dispatchId") + " " + at(replayed, "replayedFromJournal"), "ctx_1 true");
  EXPECT_EQ(outcome("start_worker", launch("failed")), "previously_rejected");
  EXPECT_EQ(outcome("start_worker", launch("lost")), "operation_unresolved");
  mock({"retitle", "--terminal=term_1", "--title=bash"});
  EXPECT_EQ(text_at(call("create_coordinator", "{'worktree':'id:w1'}"), "result.source"), "plugin_journal");
  EXPECT_EQ(count("workers"), 3);
}

TEST_P(ReleasedOrca, ItsRunGoesOn) {
  const std::string delivery = at(call("receive_delivery", kInbox), "result");
  EXPECT_EQ(text_at(delivery, "deliveryId") + " " + text_at(delivery, "messages.0.body"), "delivery_1 Finished");
  EXPECT_EQ(at(call("ack_messages", ack_of("delivery_1")), "result.count"), "0");
  EXPECT_EQ(text_at(call("release_worker", kFirst), "result.state"), "released");
  EXPECT_EQ(text_at(call("stop_worker", "{'dispatchId':'ctx_3'}"), "result.state"), "stopped");
  EXPECT_EQ(text_at(call("start_worker", launch("new")), "result.dispatchId"), "ctx_4");
}

}  // namespace
}  // namespace plugboard::test
