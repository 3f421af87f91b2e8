#include "support/served.hpp"

namespace plugboard::test {
namespace {

using Reload = Served;

TEST_F(Reload, ATurnOnTheOldProcessCanStillBeCancelled) {
  data.add_mock("p", "", {}, "acp");
  const std::string agent = start("p");
  const std::string session = new_session(agent);
  HttpClient turn = prompt(agent, session, "/wait");
  turn.line_with("waiting");
  HttpClient watcher = events(agent);
  EXPECT_EQ(reload("p").status, 200);
  watcher.line_with("reloaded");
  cancel_turn(agent, session);
  EXPECT_EQ(text_at(turn.line_with("completed"), "data.stopReason"), "cancelled");
}

TEST_F(Reload, TheOldProcessIsStillHeardAfterTheNewOneHasFailed) {
  data.add_mock("p", "", {}, "acp");
  const std::string agent = start("p");
  const std::string session = new_session(agent);
  HttpClient watcher = events(agent);
  HttpClient forwarded =
      begin_post(agent + "/forward", R"({"message":{"method":"session/prompt","params":{"sessionId":")" + session +
                                         R"(","prompt":[{"type":"text","text":"/wait"}]}}})");
  watcher.line_with("waiting");
  reload("p");
  new_session(agent);  // The new process gives its first session the id that is busy on the old one.
  prompt(agent, new_session(agent), "/crash").remaining_lines();
  EXPECT_EQ(text_at(watcher.remaining_lines().back(), "status"), "failed");
  cancel_turn(agent, session);
  forwarded.receive();
  EXPECT_EQ(text_at(events(agent).line_with("completed"), "event.stopReason"), "cancelled");
}

TEST_F(Reload, AStopAlsoEndsTheProcessThatWasReplaced) {
  data.add_mock("p", "", {}, "acp");
  const std::string agent = start("p");
  const int old_pid = pid_of(agent);
  HttpClient turn = prompt(agent, new_session(agent), "/wait");
  turn.line_with("waiting");
  reload("p");
  EXPECT_EQ(post(agent + "/stop").status, 200);
  EXPECT_FALSE(is_running(old_pid));
  EXPECT_EQ(text_at(turn.remaining_lines().back(), "error.reason"), "plugin_manager_stopping");
}

TEST_F(Reload, OnlyOneTrialOfAPluginRunsAtATime) {
  data.add_mock("p", "", {"silent"}, "webcodex");
  HttpClient first = connect();
  first.send("GET", "/api/plugins/scan");
  first.send("POST", "/api/plugins/check", R"({"id":"p"})");
  first.receive();
  get("/scan");
  EXPECT_EQ(summary(reload("p")), "429 plugin_reload_busy not_started");
  EXPECT_EQ(summary(post("/check", R"({"id":"p"})")), "429 plugin_check_busy not_started");
}

TEST_F(Reload, WorksUpToTheLimitOfInstancesAgainAndAgain) {
  serve({"--max-instances", "3"});
  data.add_mock("p");
  const Words plugins{start("p"), start("p"), start("p")};
  for (int round = 0; round < 3; ++round) {
    const int old_pid = pid_of(plugins.back());
    EXPECT_EQ(wire::JsonView(at(reload("p").body, "instanceIds")).elements().size(), 3);
    EXPECT_NE(pid_of(plugins.back()), old_pid);
  }
  EXPECT_EQ(post("/check", R"({"id":"p"})").status, 200);
  EXPECT_EQ(summary(try_start("p")), "429 too_many_instances not_started");
}

TEST_F(Reload, RevivesNoMoreFailedInstancesThanThereIsRoomFor) {
  serve({"--max-instances", "2"});
  data.add_mock("p", R"({"on": [{"method": "die", "exit": 1}]})");
  data.add_mock("other");
  for (int failed = 0; failed < 3; ++failed) post(start("p") + "/invoke", R"({"method":"die"})");
  start("other");
  const std::string second = start("other");
  EXPECT_EQ(summary(reload("p")), "429 too_many_instances not_started");
  post(second + "/stop");
  EXPECT_EQ(wire::JsonView(at(reload("p").body, "instanceIds")).elements().size(), 1);
}

TEST_F(Reload, BoundsTheOldProcessesThatStillHaveWork) {
  serve({"--max-instances", "1"});
  data.add_mock("p", "", {}, "acp");
  const std::string agent = start("p");
  const std::string session = new_session(agent);
  HttpClient turn = prompt(agent, session, "/wait");
  turn.line_with("waiting");
  EXPECT_EQ(reload("p").status, 200);
  EXPECT_EQ(summary(reload("p")), "429 too_many_instances not_started");
  cancel_turn(agent, session);
  turn.remaining_lines();
  EXPECT_EQ(reload("p").status, 200);
}

TEST_F(Reload, LosesNoNotificationOfEitherProcess) {
  const auto install = [&](const std::string& version, const Words& faults) {
    data.add_mock("p",
                  R"({"on": [{"method": ["$/initialize", "$/deactivate"], "do": [{"notify": "said", "with": {"at": ")" +
                      version + R"( ${method}"}}, "next"]}]})",
                  faults);
  };
  install("old", {});
  const std::string plugin = start("p");
  HttpClient watcher = events(plugin);
  watcher.line_with("old $/initialize");
  install("broken", {"wrong-version"});
  EXPECT_EQ(reload("p").status, 502);
  install("new", {});
  EXPECT_EQ(reload("p").status, 200);
  EXPECT_CONTAINS(*watcher.next_line(), "reloaded");
  EXPECT_CONTAINS(*watcher.next_line(), "running");
  EXPECT_CONTAINS(*watcher.next_line(), "new $/initialize");
  EXPECT_CONTAINS(*watcher.next_line(), "old $/deactivate");
}

TEST_F(Reload, SaysSoOnlyIfTheToolsHaveChanged) {
  const auto install = [&](const std::string& tool) {
    data.add_mock("p", R"({"tools": [{"name": ")" + tool + R"(", "do": {"reply": 1}}]})", {}, "executa");
  };
  install("old");
  const std::string plugin = start("p");
  HttpClient watcher = events(plugin);
  reload("p");
  install("new");
  reload("p");
  EXPECT_CONTAINS(get(plugin + "/tools").body, R"("name":"new")");
  post(plugin + "/stop");
  Words seen;
  for (const std::string& line : watcher.remaining_lines())
    seen.push_back(text_at(line, "status") + text_at(line, "method"));
  EXPECT_EQ(seen, (Words{"running", "reloaded", "running", "reloaded", "running", "plugboard/tools_changed", "stopping",
                         "stopped"}));
}

}  // namespace
}  // namespace plugboard::test
