#include "plugboard/rpc/peer.hpp"

#include "plugboard/dialects/acp/protocol.hpp"
#include "support/harness.hpp"

namespace plugboard::test {
namespace {

using Action = rpc::StopStage::Action;

// A connection to the mock agent, which has no handshake to get through.
class PeerTest : public ::testing::Test {
 protected:
  void start(const std::string& script, rpc::ConnectionLimits limits = {}) {
    const process::Command command{{program("plugboard-mock"), "acp", folder.write("script.jsonc", script)}};
    peer = *rpc::Peer::start(*loop, dialects::acp::protocol(), {"the mock", command, guardian, log, limits, on_log},
                             handlers);
  }

  // Each result is logged as "method: result" or "method: code outcome".
  std::optional<rpc::Connection::CallId> call(const std::string& method, const std::string& params = "{}",
                                              Duration limit = kPatience) {
    const auto note_ending = [this, method](const Result<Reply>& reply) {
      if (!reply) last_message = reply.failure().message;
      ended.push_back(method + ": " + (reply ? reply->result : code_and_outcome(reply.failure())));
    };
    return peer->connection().call(method, params, rpc::Deadline{limit, "the-setting"}, note_ending);
  }

  const Words& wait_for(std::size_t calls) {
    EXPECT_TRUE(process::run_until(*loop, [&] { return ended.size() >= calls; }, kPatience));
    return ended;
  }

  TempFolder folder;
  std::shared_ptr<EventLoop> loop = process::make_event_loop();
  std::shared_ptr<const process::Guardian> guardian = std::make_shared<const process::Guardian>();
  std::shared_ptr<process::LogRing> log = std::make_shared<process::LogRing>();
  rpc::Connection::Handlers handlers;
  std::function<void(std::string_view)> on_log;
  Words ended;
  std::string last_message;
  std::shared_ptr<rpc::Peer> peer;
};

const std::string kLargeParams = R"({"text":")" + std::string(2'000'000, 'x') + "\"}";

TEST_F(PeerTest, MatchesRepliesThatComeInAnyOrder) {
  start(R"({"on": [{"method": "slow", "do": [{"wait": {"state.go": true}}, {"reply": 1}]},
                   {"method": "quick", "do": [{"reply": 2}, {"set": {"go": true}}]}]})");
  call("slow");
  call("quick");
  EXPECT_EQ(wait_for(2), (Words{"quick: 2", "slow: 1"}));
}

TEST_F(PeerTest, MatchesRepliesBetweenOpenCallsAndEndsThoseInTheirOrder) {
  start(R"({"on": [{"method": "quick", "reply": "${id}"}, {"method": "first", "do": "hang"},
                   {"method": "second", "do": "hang"}, {"method": "third", "do": "hang"}]})");
  for (const char* method : {"first", "quick", "second", "quick", "third", "quick"}) call(method);
  EXPECT_EQ(wait_for(3), (Words{"quick: 2", "quick: 4", "quick: 6"}));
  ended.clear();
  peer->kill_now();
  EXPECT_EQ(ended,
            (Words{"first: plugin_manager_stopping outcome_unknown", "second: plugin_manager_stopping outcome_unknown",
                   "third: plugin_manager_stopping outcome_unknown"}));
}

TEST_F(PeerTest, ServesThePeersCallsWhileOursAreOpenEvenUnderTheSameId) {
  handlers.on_request = [this](const wire::Envelope& request) {
    peer->connection().respond(request.id.raw(), request.id.raw());
  };
  start(
      R"({"on": [{"method": "ask", "do": [{"call": "back"}, {"reply": "answered ${answer.result} during ${id}"}]}]})");
  call("ask");
  EXPECT_EQ(wait_for(1), Words{R"(ask: "answered 1 during 1")"});
}

TEST_F(PeerTest, RefusesThePeersCallsWhenNobodyServesThem) {
  start(R"({"on": [{"method": "ask", "do": [{"call": "back"}, {"reply": "${answer.error.code}"}]}]})");
  call("ask");
  EXPECT_EQ(wait_for(1), Words{"ask: -32601"});
}

TEST_F(PeerTest, ADeadlineEndsOnlyItsCallAndTheLateReplyIsCounted) {
  start(R"({"on": [{"method": "late", "do": [{"wait": {"state.go": true}}, {"reply": 1}, {"set": {"sent": true}}]},
                   {"method": "release", "do": [{"set": {"go": true}}, {"wait": {"state.sent": true}}, {"reply": 2}]}]})");
  call("late", "{}", 20ms);
  wait_for(1);
  EXPECT_CONTAINS(last_message, "did not answer \"late\" within 0.02 s (the-setting)");
  call("release");
  EXPECT_EQ(wait_for(2), (Words{"late: plugin_timeout outcome_unknown", "release: 2"}));
  EXPECT_EQ(peer->connection().discarded_replies(), 1);
}

TEST_F(PeerTest, TheDeadlineCoversTheWriteAndTellsWhatWasNeverSent) {
  start(R"({"start": "stop-reading"})");
  const auto half_written = call("half-written", kLargeParams);
  ASSERT_TRUE(half_written);
  // A large request is checked on another thread first, so its write may begin at any time.
  const auto has_begun = [this] { return peer->connection().outbox().queued_bytes() < kLargeParams.size(); };
  ASSERT_TRUE(process::run_until(*loop, has_begun, kPatience));
  peer->connection().limit(*half_written, {1ms, "the-setting"});
  call("queued", "{}", 1ms);
  EXPECT_EQ(wait_for(2), (Words{"half-written: plugin_timeout outcome_unknown", "queued: plugin_timeout not_started"}));
}

TEST_F(PeerTest, ReadsWhileItWritesSoThatBothEndsNeverBlock) {
  start("{}");
  for (int i = 0; i < 4; ++i) call("echo", kLargeParams);
  EXPECT_TRUE(wait_for(4) == Words(4, "echo: " + kLargeParams));
}

TEST_F(PeerTest, RefusesCallsPastItsLimits) {
  start(R"({"start": "stop-reading"})", {.max_calls = 2, .max_queued_bytes = 3'000'000});
  call("first", kLargeParams);
  call("too-many-bytes", kLargeParams);
  wait_for(1);
  EXPECT_CONTAINS(last_message, "max-queued-bytes");
  call("second");
  call("too-many-calls");
  EXPECT_EQ(wait_for(2), (Words{"too-many-bytes: plugin_provider_busy not_started",
                                "too-many-calls: plugin_provider_busy not_started"}));
  EXPECT_CONTAINS(last_message, "max-calls");
}

TEST_F(PeerTest, DeliversWhatWasWrittenBeforeTheExitAndFailsTheRest) {
  start(R"({"on": [{"method": "open", "do": "hang"},
                   {"method": "last", "do": ["leave-child", {"reply": 1}, {"log": "out of luck"}, {"exit": 4}]}]})");
  call("open");
  call("last");
  wait_for(2);
  EXPECT_EQ(last_message, "the mock exited with status 4; its last stderr lines: out of luck");
  EXPECT_EQ(peer->connection().closed()->exit->code, 4);
  EXPECT_EQ(peer->connection().closed()->log_lines, Words{"out of luck"});
  call("after");
  EXPECT_EQ(wait_for(3), (Words{"last: 1", "open: plugin_eof outcome_unknown", "after: plugin_eof not_started"}));
}

TEST_F(PeerTest, EndsAProcessThatClosesItsStdout) {
  start(R"({"on": [{"method": "mute", "do": ["close-stdout", "freeze"]}]})");
  call("mute");
  EXPECT_EQ(wait_for(1), Words{"mute: plugin_eof outcome_unknown"});
  EXPECT_EQ(last_message, "the mock closed its stdout");
  EXPECT_TRUE(ends(peer->pid()));
}

TEST_F(PeerTest, ACallToAClosedStdinIsNotStarted) {
  start(R"({"on": [{"method": "deaf", "do": ["close-stdin", {"reply": 1}]}]})");
  call("deaf");
  wait_for(1);
  call("unheard");
  EXPECT_EQ(wait_for(2).back(), "unheard: plugin_stdin_failed not_started");
}

TEST_F(PeerTest, SkipsLogLinesButFailsTheCallOfADamagedReply) {
  start(R"({"on": [{"method": "noisy", "do": [{"raw": "Loading...\n\n{\"id\":${id},\"level\":1}\n"}, {"reply": 1}]},
                   {"method": "latin1", "do": [{"damage": {"replace": ["X", {"hex": "fc"}]}}, {"reply": "X"}]}]})");
  call("noisy");
  call("latin1");
  call("echo");
  EXPECT_EQ(wait_for(3), (Words{"noisy: 1", "latin1: plugin_malformed_json outcome_unknown", "echo: {}"}));
  EXPECT_CONTAINS(last_message, "invalid UTF-8 (\\xfc) (at byte offset 34)");
  EXPECT_CONTAINS(log->last_lines().front(), "skipped the stdout line \"Loading...\"");
}

TEST_F(PeerTest, StopsInStagesUpToSigkill) {
  start(R"({"start": "ignore-sigterm", "eof": "hang", "on": [{"method": "open", "do": "hang"}]})");
  call("open");
  call("echo");
  wait_for(1);
  bool stopped = false;
  peer->stop({{Action::close_stdin, 10ms}, {Action::terminate, 10ms}}, [&] { stopped = true; });
  ASSERT_TRUE(process::run_until(*loop, [&] { return stopped; }, kPatience));
  EXPECT_EQ(ended.back(), "open: plugin_manager_stopping outcome_unknown");
  EXPECT_FALSE(is_running(peer->pid()));
}

TEST_F(PeerTest, AHandlerThatThrowsCostsNoOtherMessageAndLeavesItWorking) {
  handlers.on_notification = [](const wire::Envelope& /*notification*/) { throw std::runtime_error("a bug"); };
  start(R"({"on": [{"method": "noisy", "do": [{"notify": "news"}, {"reply": 1}]}]})");
  call("noisy");
  EXPECT_THROW(wait_for(2), std::runtime_error);
  call("echo");
  EXPECT_EQ(wait_for(2), (Words{"noisy: 1", "echo: {}"}));
}

TEST_F(PeerTest, ALogHandlerThatThrowsDoesNotHideTheExit) {
  on_log = [](std::string_view bytes) {
    if (bytes.starts_with("last")) throw std::runtime_error("a bug");
  };
  start(R"({"start": [{"log": "last words"}, {"exit": 4}]})");
  call("echo");
  // So that its last words are read only as it is reaped.
  ASSERT_TRUE(ends(peer->pid()));
  EXPECT_NO_THROW(peer->kill_now());
  EXPECT_EQ(ended.size(), 1);
  EXPECT_THROW(wait_for(2), std::runtime_error);
}

TEST_F(PeerTest, AHandlerThatThrowsAtTheEndKeepsNoOtherCallOpen) {
  start(R"({"on": [{"method": "open", "do": "hang"}]})");
  peer->connection().call("open", "{}", std::nullopt, [](const Result<Reply>&) { throw std::runtime_error("a bug"); });
  call("open");
  peer->kill_now();
  EXPECT_EQ(ended, Words{"open: plugin_manager_stopping not_started"});
  EXPECT_THROW(wait_for(2), std::runtime_error);
}

TEST_F(PeerTest, AHandlerMayKillItWhileMoreOutputWaits) {
  std::string kept;
  handlers.on_notification = [&](const wire::Envelope& notification) {
    if (!kept.empty()) return;
    // It has written the rest by the time it is gone.
    ASSERT_TRUE(ends(peer->pid()));
    kept = "killing";
    peer->kill_now();
    kept = notification.params.raw();
  };
  // The first line is split over two reads, so that the decoder's own buffer holds it.
  start(R"({"start": [{"raw": "{\"jsonrpc\":\"2.0\",\"method\":\"a\","}, {"delay": 0.02},
                      {"raw": "\"params\":[1]}\n"}, {"delay": 0.02}, {"raw": "${2000|fill}"}, {"exit": 0}]})");
  ASSERT_TRUE(process::run_until(*loop, [&] { return !kept.empty(); }, kPatience));
  EXPECT_EQ(kept, "[1]");
}

}  // namespace
}  // namespace plugboard::test
