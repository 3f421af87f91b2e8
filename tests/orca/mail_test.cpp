#include "orca/fixture.hpp"
#include "plugboard/wire/encodings.hpp"

namespace plugboard::test {
namespace {

struct OrcaMail : OrcaRunWithWorker {
  void post(const std::string& body) const { mock({"ask", "--dispatch=ctx_1", "--body", body}); }
  std::string receive() const { return call("receive_delivery", kInbox); }
  std::string acknowledge(const std::string& reply) const {
    return call("ack_messages", ack_of(text_at(reply, "result.deliveryId")));
  }
  static Words bodies(const std::string& reply) {
    EXPECT_EQ(at(reply, "ok"), "true") << reply;
    Words found = each_of(at(reply, "result.messages"), "body");
    EXPECT_EQ(at(reply, "result.count"), std::to_string(found.size()));
    return found;
  }

  std::filesystem::path inbox_file = journal / "mail" / (wire::sha256("run_1") + ".json");
};
ON_BOTH_GENERATIONS(OrcaMail);

TEST_P(OrcaMail, ADeliveryComesAgainUntilItIsAcknowledged) {
  EXPECT_EQ(at(receive(), "result.deliveryId"), "null");
  post("a");
  const std::string first = receive();
  EXPECT_EQ(bodies(first), Words{"a"});
  EXPECT_EQ(at(first, "result.replayed"), "false");
  post("b");
  const std::string again = receive();
  EXPECT_EQ(bodies(again), Words{"a"});
  EXPECT_EQ(text_at(again, "result.deliveryId") + " " + at(again, "result.replayed"), "delivery_1 true");
  EXPECT_EQ(bodies(call("check_messages", kInbox)), (Words{"a", "b"}));

  const std::string second = acknowledge(first);
  EXPECT_EQ(bodies(second), Words{"b"});
  EXPECT_EQ(text_at(second, "result.acknowledged"), "delivery_1");
  EXPECT_EQ(bodies(acknowledge(first)), Words{"b"});
  EXPECT_EQ(bodies(acknowledge(second)), Words{});
  EXPECT_EQ(bodies(call("check_messages", kInbox)), Words{});
  EXPECT_FALSE(std::filesystem::exists(inbox_file));

  post("c");
  EXPECT_EQ(bodies(acknowledge(second)), Words{"c"});
}

TEST_P(OrcaMail, AWrongIdOrTerminalGetsNothingAndLosesNothing) {
  post("a");
  receive();
  EXPECT_EQ(text_at(call("ack_messages", ack_of("msg_1")), "response.error.code"), "stale_delivery");
  EXPECT_EQ(outcome("ack_messages", "{'retryRequest':'x'," + ack_of("delivery_1").substr(1)), "invalid_retry_request");
  cli({"terminal", "create"});
  EXPECT_EQ(text_at(call("receive_delivery", "{'runId':'run_1','fromTerminal':'term_3'}"), "response.error.code"),
            "consumer_fenced");
  EXPECT_EQ(bodies(receive()), Words{"a"});
}

TEST_P(OrcaMail, ALostReplyLosesNoMessage) {
  // The fault, and how it ends a receive and an acknowledgement.
  const std::vector<std::array<std::string, 3>> losses{{"signal", "process_failure", "exit 1"},
                                                       {"no_output", "invalid_json", "exit 1"},
                                                       {"bad_json", "invalid_json", "exit 1"},
                                                       {"oversized", "output_limit", "exit 1"},
                                                       {"runtime_timeout", "orca_rejected", "outcome_unknown"}};
  for (const std::string when : {"before", "after"}) {
    for (const auto& [kind, of_receive, of_ack] : losses) {
      SCOPED_TRACE(::testing::Message() << kind << ' ' << when);
      post("a");
      fault("check", kind, when);
      EXPECT_EQ(outcome("receive_delivery", kInbox), of_receive);
      EXPECT_EQ(bodies(call("check_messages", kInbox)), Words{"a"});
      const std::string first = receive();
      EXPECT_EQ(bodies(first), Words{"a"});

      post("b");
      fault("check", kind, when);
      EXPECT_EQ(outcome("ack_messages", ack_of(text_at(first, "result.deliveryId"))), of_ack);
      const std::string second = acknowledge(first);
      EXPECT_EQ(bodies(second), Words{"b"});
      EXPECT_EQ(bodies(acknowledge(second)), Words{});
    }
  }
}

TEST_P(OrcaMail, AnAcknowledgementMayBeRetriedWithOrcasRequestId) {
  for (const char* when : {"before", "after"}) {
    post("a");
    const std::string ack = ack_of(text_at(receive(), "result.deliveryId"));
    fault("check", "runtime_timeout", when);
    const std::string id = at(call("ack_messages", ack), "orchestrationRequestId");
    EXPECT_EQ(bodies(call("ack_messages", "{'retryRequest':" + id + "," + ack.substr(1))), Words{});
  }
}

TEST_P(OrcaMail, AnErrorAfterTheTakingLosesNoMessage) {
  refuse_next("check", "{'code':'runtime_error'}");
  EXPECT_EQ(outcome("receive_delivery", kInbox), "orca_rejected");
  EXPECT_FALSE(std::filesystem::exists(inbox_file));
  post("a");
  refuse_next("check", "{'code':'runtime_error'}", "after");
  EXPECT_EQ(outcome("receive_delivery", kInbox), "orca_rejected");
  EXPECT_EQ(bodies(receive()), Words{"a"});
}

TEST_P(OrcaMail, ADeliveryTooLargeToReadSaysHowToGetPastIt) {
  post("a");
  fault("check", "oversized", "after");
  const std::string advice = text_at(receive(), "message");
  const std::string id = advice.substr(advice.find("--request ") + 10, 36);
  const std::string stored = at(cli({"orchestration", "request-show", "--request", id}).out, "result.receipt");
  EXPECT_EQ(text_at(stored, "messages.0.body"), "a");
  EXPECT_CONTAINS(advice, is_current() ? "deletes " + inbox_file.string() : "deliveryId to orca_ack_messages");
  EXPECT_EQ(std::filesystem::remove(inbox_file), is_current());
  EXPECT_EQ(bodies(call("ack_messages", ack_of(text_at(stored, "deliveryId")))), Words{});
}

TEST_P(OrcaMail, ALostReplyOutlastsFailedAttemptsToRecoverIt) {
  post("a");
  fault("check", "signal", "after");
  EXPECT_CONTAINS(text_at(receive(), "message"), "No mail is lost");
  fault("check", "not_sent");
  EXPECT_EQ(outcome("receive_delivery", kInbox), "orca_rejected");
  refuse_next("check", "{'code':'request_mismatch'}");
  fault("request-show", "runtime_unavailable");
  EXPECT_EQ(outcome("receive_delivery", kInbox), "orca_rejected");
  refuse_next("check", "{'code':'request_mismatch'}");
  EXPECT_EQ(bodies(receive()), Words{"a"});
}

TEST_P(OrcaMail, APluginKilledAtAnyStepLosesNoMessage) {
  post("0");
  std::string delivery = receive();
  size_t step = 0;
  for (bool was_killed = true; was_killed;) {
    const std::string body = std::to_string(++step);
    post(body);
    const auto plugin =
        call_with_kill("ack_messages", ack_of(text_at(delivery, "result.deliveryId")), "plugboard-orca", step);
    was_killed = plugin->wait().code != 0;
    // Its CLI may still be running.
    delivery = acknowledge(delivery);
    plugin->wait_for_group();
    ASSERT_EQ(bodies(delivery), Words{body});
  }
  EXPECT_GT(step, 20);
}

TEST_P(OrcaMail, ALostEmptyReplyHidesNoLaterMail) {
  fault("check", "signal", "after");
  receive();
  post("a");
  EXPECT_EQ(bodies(receive()), Words{"a"});
}

TEST_P(OrcaMail, ANewCoordinatorGetsWhatTheOldOneLeft) {
  post("a");
  fault("check", "signal", "after");
  receive();
  cli({"terminal", "create"});
  mock({"close", "--terminal=term_1"});
  std::string moved = state();
  const std::string binding = json("'coordinator_handle':'term_1'");
  folder.write("orca/orca.json",
               moved.replace(moved.rfind(binding), binding.size(), json("'coordinator_handle':'term_3'")));
  EXPECT_EQ(bodies(call("receive_delivery", "{'runId':'run_1','fromTerminal':'term_3'}")), Words{"a"});
}

TEST_P(OrcaMail, ADeliveryOverTheLimitsComesWholeInParts) {
  Words sent;
  for (char letter = 'a'; letter <= 'l'; ++letter) {
    sent.emplace_back(100'000, letter);
    post(sent.back());
  }
  Words got;
  std::string sizes;
  std::string part = receive();
  EXPECT_EQ(at(part, "shortened.textIsWhole") + " " + at(part, "result.remaining"), "false 7");
  while (!bodies(part).empty() && got.size() < sent.size()) {
    std::ranges::copy(bodies(part), std::back_inserter(got));
    sizes += at(part, "result.count");
    EXPECT_TRUE(bodies(receive()) == bodies(part));
    const std::string next = acknowledge(part);
    EXPECT_TRUE(bodies(acknowledge(part)) == bodies(next));
    part = next;
  }
  EXPECT_EQ(sizes, "552");
  EXPECT_TRUE(got == sent);
  EXPECT_EQ(at(receive(), "result.count"), "0");
}

TEST_P(OrcaMail, AMessageOverTheLimitsIsWholeInAFile) {
  // JSON spells each of these with six bytes.
  const std::string body(100'000, '\x01');
  post(body);
  post("b");
  const std::string cut = receive();
  EXPECT_TRUE(text_at(cut, "result.messages.0.body").ends_with("…"));
  EXPECT_TRUE(text_at(read_file(text_at(cut, "wholeIn")), "receipt.result.messages.0.body") == body);
  EXPECT_EQ(bodies(acknowledge(cut)), Words{"b"});
}

TEST_P(OrcaMail, OnlyAnOlderOrcasMailIsTakenWhereItCannotBeKept) {
  post("a");
  environment["ORCA_PLUGIN_STATE_DIR"] = "/proc/self/journal";
  EXPECT_EQ(outcome("receive_delivery", kInbox), is_current() ? "journal_failed" : "ok");
  EXPECT_EQ(bodies(call("check_messages", kInbox)), Words{"a"});
  EXPECT_EQ(outcome("ack_messages", ack_of("delivery_1")), is_current() ? "journal_failed" : "ok");
  EXPECT_EQ(at(call("check_messages", kInbox), "result.count"), is_current() ? "1" : "0");
}

TEST_P(OrcaMail, ADamagedFileIsNamedAndNoMailIsTaken) {
  post("a");
  for (const char* damaged :
       {"", "{}", R"({"runId":"run_1","requestId":"r","fromTerminal":"t","acknowledged":0,"receipt":7})"}) {
    folder.write(inbox_file.string(), damaged);
    const std::string refusal = receive();
    EXPECT_EQ(text_at(refusal, "code"), "journal_unreadable");
    EXPECT_CONTAINS(text_at(refusal, "message"), inbox_file.string());
  }
  EXPECT_EQ(count("deliveries"), 0);
}

TEST_P(OrcaMail, ACopyOfThePluginWaitsOnlyForTheSameRunAndOnlyUntilItsDeadline) {
  post("a");
  cli({"terminal", "create"});
  cli({"orchestration", "run-create", "--objective=other", "--from=term_3"});
  StalledCall first(*this, "receive_delivery", kInbox);
  EXPECT_EQ(outcome("receive_delivery", "{'runId':'run_2','fromTerminal':'term_3'}"), "ok");
  environment["ORCA_PLUGIN_TIMEOUT_SECS"] = "0.2";
  EXPECT_CONTAINS(text_at(receive(), "message"), "waited for another copy");
  environment.erase("ORCA_PLUGIN_TIMEOUT_SECS");
  EXPECT_EQ(bodies(first.finish()), Words{"a"});
  EXPECT_EQ(bodies(receive()), Words{"a"});
}

}  // namespace
}  // namespace plugboard::test
