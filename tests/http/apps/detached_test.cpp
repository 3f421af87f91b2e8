#include <fmt/core.h>

#include "plugboard/wire/json_writer.hpp"
#include "support/served.hpp"

namespace plugboard::test {
namespace {

class DetachedTurns : public Served {
 protected:
  void open(const Words& options = {}, const std::string& script = "", const std::string& way = "acp") {
    if (way == "tunnel") {
      data.add_tunnel("agent", script);
    } else {
      data.add_mock("agent", script, {}, way);
    }
    serve(options);
    start("agent");
    session = new_session("/agent");
  }
  Answer try_to_detach(const std::string& text) {
    return post(
        "/agent/prompt",
        wire::ObjectWriter().string("agentSessionId", session).string("text", text).boolean("detach", true).finish());
  }
  // Gives the path of its stream.
  std::string detach(const std::string& text) { return "/agent/turns/" + text_at(try_to_detach(text).body, "turnId"); }
  Words read(const std::string& turn) { return begin_get(turn).remaining_lines(); }
  std::string run_to_end(const std::string& text) {
    std::string turn = detach(text);
    read(turn);
    return turn;
  }
  void cancel() { cancel_turn("/agent", session); }
  void allow(const std::string& waiting) {
    const std::string its_session = text_at(waiting, "agentSessionId");
    EXPECT_EQ(answer_permission("/agent", its_session, text_at(waiting, "permissionId"), "allow").status, 200);
  }

  std::string session;
};

class DetachedTurnsByWay : public DetachedTurns, public ::testing::WithParamInterface<std::string> {};

TEST_P(DetachedTurnsByWay, OutliveTheirReadersAndGiveEachTheWholeStream) {
  open({}, "", GetParam());
  const std::string turn = detach("/permission");
  begin_get(turn).line_with("permission_request");
  HttpClient early = begin_get(turn);
  const std::string waiting = at(get("/agent/permissions").body, "permissions.0");
  EXPECT_EQ("/agent/turns/" + text_at(waiting, "turnId"), turn);
  EXPECT_EQ(text_at(waiting, "permission.toolCall.title"), "Change a file");
  EXPECT_EQ(text_at(get("/agent/turns").body, "turns.0.status"), "open");
  EXPECT_EQ(summary(try_to_detach("too soon")), "409 session_busy not_started");

  allow(waiting);
  const Words lines = early.remaining_lines();
  EXPECT_EQ(spoken(lines), "permission: allow");
  EXPECT_EQ(lines.back(), R"({"type":"end"})");
  EXPECT_EQ(read(turn), lines);
  EXPECT_EQ(get("/agent/permissions").body, R"({"permissions":[]})");
  const std::string listed_turns = get("/agent/turns").body;
  EXPECT_EQ(text_at(listed_turns, "turns.0.stopReason"), "end_turn");
  EXPECT_EQ(at(listed_turns, "turns.0.lines"), std::to_string(lines.size()));
  EXPECT_EQ(at(listed_turns, "turns.0.prompt"), R"([{"type":"text","text":"/permission"}])");
  EXPECT_EQ(at(listed_turns, "turns.1"), "");
}

TEST_P(DetachedTurnsByWay, EndAtACancelOrACrash) {
  open({}, "", GetParam());
  HttpClient waiting = begin_get(detach("/wait"));
  waiting.line_with("waiting");
  cancel();
  EXPECT_EQ(text_at(waiting.line_with("stopReason"), "data.stopReason"), "cancelled");
  const Words crashed = read(detach("/crash"));
  EXPECT_EQ(spoken(crashed), "about to crash");
  EXPECT_EQ(text_at(crashed.back(), "error.outcome"), "outcome_unknown");
  EXPECT_EQ(text_at(get("/agent/turns").body, "turns.1.status"), "failed");
}

INSTANTIATE_TEST_SUITE_P(Each, DetachedTurnsByWay, ::testing::Values("acp", "ora", "ora-ipc", "tunnel"), param_as_name);

TEST_F(DetachedTurns, AReaderCanSkipAnyNumberOfLines) {
  open();
  const std::string turn = detach("/stream 3");
  const Words lines = read(turn);
  ASSERT_EQ(lines.size(), 5U);
  const std::string skipping = turn + "?after=";
  for (int after = 0; after <= 6; ++after)
    EXPECT_EQ(read(skipping + std::to_string(after)), Words(lines.begin() + std::min(after, 5), lines.end()));
  const auto as_events = [&](const std::string& last_id) {
    return get(turn + "?after=1", {{"Accept", "text/event-stream"}, {"Last-Event-ID", last_id}});
  };
  EXPECT_EQ(as_events("3").body, "id: 4\ndata: " + lines[3] + "\n\nid: 5\ndata: " + lines[4] + "\n\n");
  EXPECT_EQ(as_events("5").status, 204);
  for (const std::string wrong : {"-1", "x", "", "1.5", "99999999999999999999"})
    EXPECT_EQ(summary(get(skipping + wrong)), "400 invalid_plugin_request not_started") << wrong;
  EXPECT_EQ(summary(get("/agent/turns/none")), "404 turn_not_found not_started");
}

TEST_F(DetachedTurns, AReaderMayBeAheadOfTheTurn) {
  open();
  HttpClient ahead = begin_get(detach("/wait") + "?after=2");
  wait_until([&] { return at(get("/agent/turns").body, "turns.0.lines") == "1"; });
  cancel();
  EXPECT_EQ(ahead.remaining_lines(), Words{R"({"type":"end"})"});
}

TEST_F(DetachedTurns, TheAnswerDoesNotWaitForACancelledTurnToEnd) {
  open(
      {},
      R"({"on": [{"method": "session/cancel", "do": [{"wait": {"state.go": true}}, "next"]}, {"method": "go", "set": {"go": true}}]})");
  begin_get(detach("/wait")).line_with("waiting");
  cancel();
  const std::string next = detach("hi");
  invoke("/agent", "go");
  EXPECT_EQ(spoken(read(next)), "You said: hi");
}

TEST_F(DetachedTurns, BelongToOneInstanceAndCanBeListedBySession) {
  open();
  const std::string first = start("agent");
  const std::string in_first = new_session(first);
  const std::string id = text_at(
      post(first + "/prompt", R"({"detach":true,"text":"/permission","agentSessionId":")" + in_first + "\"}").body,
      "turnId");
  begin_get(first + "/turns/" + id).line_with("permission_request");
  EXPECT_EQ(get(start("agent") + "/turns/" + id).status, 404);
  for (const std::string list : {"turns", "permissions"}) {
    const std::string path = fmt::format("{}/{}?agentSessionId=", first, list);
    EXPECT_EQ(text_at(get(path + in_first).body, list + ".0.turnId"), id);
    EXPECT_EQ(at(get(path + "other").body, list), "[]");
  }
}

TEST_F(DetachedTurns, ThePermissionsOfAnyTurnAreListedOldestFirst) {
  open();
  std::vector<HttpClient> streams;
  Words sessions;
  for (int i = 0; i < 5; ++i) {
    sessions.push_back(new_session("/agent"));
    streams.push_back(prompt("/agent", sessions.back(), "/permission"));
    streams.back().line_with("permission_request");
  }
  const std::string waiting = get("/agent/permissions").body;
  for (std::size_t i = 0; i < 5; ++i)
    EXPECT_EQ(text_at(waiting, "permissions." + std::to_string(i) + ".agentSessionId"), sessions[i]);
}

TEST_F(DetachedTurns, GoOnThroughAReloadAndEndWithAStop) {
  open();
  const std::string turn = detach("/permission");
  begin_get(turn).line_with("permission_request");
  reload("agent");
  allow(at(get("/agent/permissions").body, "permissions.0"));
  EXPECT_EQ(spoken(read(turn)), "permission: allow");

  session = new_session("/agent");
  HttpClient waiting = begin_get(detach("/wait"));
  waiting.line_with("waiting");
  post("/agent/stop");
  EXPECT_EQ(text_at(waiting.remaining_lines().back(), "type"), "error");
  wait_for_metric("memory_bytes", 0);
}

TEST_F(DetachedTurns, PastTheirLimitTheOldestLinesBecomeAGap) {
  open({"--max-turn-bytes", "20000"});
  const std::string turn = run_to_end("/stream 1000");
  const Words lines = read(turn);
  const std::size_t dropped = std::stoul(at(lines.front(), "dropped"));
  EXPECT_EQ(dropped + lines.size() - 1, 1002U);
  EXPECT_EQ(spoken({lines.at(1)}), std::to_string(dropped) + " ");
  EXPECT_EQ(spoken(read(turn + "?after=999")), "999 ");
  EXPECT_EQ(at(read(turn + "?after=10").front(), "dropped"), std::to_string(dropped - 10));
}

TEST_F(DetachedTurns, AStalledReaderHoldsNobodyUp) {
  open({"--max-stream-bytes", "1000", "--stream-patience", "3600"},
       R"({"on": [{"method": "session/prompt", "repeat": 12, "do": {"say": "${text|fill}"}}]})");
  const std::string turn = detach("1000000");
  HttpClient stalled = begin_get(turn);
  wait_until([&] { return text_at(get("/agent/turns").body, "turns.0.status") == "completed"; });
  EXPECT_EQ(spoken(stalled.remaining_lines()).size(), 12'000'000U);
}

TEST_F(DetachedTurns, OnlySoManyAreKept) {
  open({"--max-turns", "2"});
  const Words turns{run_to_end("1"), run_to_end("2"), run_to_end("3")};
  EXPECT_CONTAINS(get(turns[0]).body, "max-turns");
  EXPECT_EQ(spoken(read(turns[1])), "You said: 2");
}

TEST_F(DetachedTurns, AreKeptOnlySoLongAfterTheirEnd) {
  open({"--turn-retention", "0.01"});
  const std::string open_turn = detach("/wait");
  session = new_session("/agent");
  const std::string ended = detach("hi");
  wait_until([&] { return get(ended).status == 404; });
  EXPECT_CONTAINS(*begin_get(open_turn).next_line(), "waiting");
}

TEST_F(DetachedTurns, TakeAtMostAQuarterOfTheMemory) {
  open({"--max-memory", "16MiB"});
  Words turns;
  for (int i = 0; i < 10; ++i) turns.push_back(run_to_end("/large 1000000"));
  wait_for_metric("memory_bytes", [](std::size_t bytes) { return bytes <= 4 * 1024 * 1024; });
  EXPECT_EQ(get(turns.front()).status, 404);
  EXPECT_EQ(spoken(read(turns.back())).size(), 1'000'000U);
}

TEST_F(DetachedTurns, AreCountedAndChecked) {
  open();
  run_to_end("hi");
  EXPECT_CONTAINS(exchange("GET", "/metrics").body, R"(kind="turn",outcome="completed"} 1)");
  EXPECT_CONTAINS(post("/agent/prompt", R"({"agentSessionId":"s","text":"","detach":"yes"})").body,
                  "must be a boolean");
  run_to_end(std::string(20'000, 'x'));
  EXPECT_EQ(at(get("/agent/turns").body, "turns.1.prompt"), "");
}

}  // namespace
}  // namespace plugboard::test
