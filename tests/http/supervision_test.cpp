#include <csignal>

#include "support/served.hpp"

namespace plugboard::test {
namespace {

// Restarts, checks and reloads, which every dialect gets from the runtime.
class Supervision : public Served, public ::testing::WithParamInterface<std::string> {
 protected:
  [[nodiscard]] bool has_tools() const { return dialect_has_tools(GetParam()); }

  // "which" tells the version. "die" crashes.
  void install(int version, const Words& faults = {}, const std::string& more_toml = "") {
    const std::string key = has_tools() ? "name" : "method";
    const auto handler = [&](const std::string& name, const std::string& steps) {
      return "{\"" + key + "\": \"" + name + "\", \"do\": [" + steps + "]}";
    };
    const std::string tell = R"({"reply": {"version": )" + std::to_string(version) + "}}";
    data.add_mock("p",
                  std::string(has_tools() ? R"({"tools": [)" : R"({"on": [)") + handler("which", tell) + "," +
                      handler("die", R"({"log": "dying"}, {"exit": 1})") + "]}",
                  faults, GetParam(), more_toml);
  }

  HttpClient begin_use(const std::string& plugin, const std::string& name) {
    return begin_post(plugin + (has_tools() ? "/call" : "/invoke"),
                      R"({"tool":")" + name + R"(","method":")" + name + R"(","params":{}})");
  }
  Answer use(const std::string& plugin, const std::string& name) { return begin_use(plugin, name).receive(); }
};

INSTANTIATE_TEST_SUITE_P(, Supervision, ::testing::ValuesIn(every_dialect()), param_as_name);

TEST_P(Supervision, ARestartIsVisibleReplaysNothingAndHasALimit) {
  install(1, {}, "restart = {max = 2, delay = 0.01}");
  const std::string plugin = start("p");
  const int first_pid = pid_of(plugin);
  HttpClient watcher = events(plugin);
  EXPECT_EQ(summary(use(plugin, "die")), "502 plugin_eof outcome_unknown");
  EXPECT_CONTAINS(use(plugin, "which").body, R"("version":1)");
  EXPECT_EQ(text_at(watcher.line_with("restarting"), "error.code"), "plugin_eof");
  EXPECT_EQ(watcher.next_line(), R"({"type":"state","status":"running","restarts":1})");
  EXPECT_EQ(at(listed(plugin), "restarts"), "1");
  EXPECT_NE(pid_of(plugin), first_pid);
  EXPECT_EQ(logs(plugin), R"(["dying"])");

  use(plugin, "die");
  use(plugin, "die");
  EXPECT_EQ(summary(use(plugin, "which")), "409 plugin_provider_unavailable not_started");
}

TEST_P(Supervision, ACallWaitsForARestartOnlyUntilItsDeadlineAndAStopEndsTheWait) {
  install(1, {}, "restart = {max = 1, delay = 600}\ntimeouts.call = 1");
  const std::string plugin = start("p");
  use(plugin, "die");
  EXPECT_EQ(text_at(listed(plugin), "status"), "restarting");
  EXPECT_EQ(summary(use(plugin, "which")), "504 plugin_timeout not_started");
  EXPECT_EQ(post(plugin + "/stop").status, 200);
}

TEST_P(Supervision, AFailedCandidateLeavesTheRunningInstanceAlone) {
  install(1);
  const std::string plugin = start("p");
  const std::string before = at(get("").body, "running");
  EXPECT_EQ(at(post("/check", R"({"id":"p"})").body, "ready"), "true");
  install(2, {"exits-at-start"});
  for (const char* route : {"/check", "/reload"}) {
    const Answer answer = post(route, R"({"id":"p"})");
    EXPECT_EQ(answer.status, 502);
    EXPECT_CONTAINS(text_at(answer.body, "error.message"), "no licence file");
  }
  EXPECT_EQ(at(get("").body, "running"), before);
  EXPECT_CONTAINS(use(plugin, "which").body, R"("version":1)");
}

TEST_P(Supervision, ACallInFlightEndsOnItsOldProcess) {
  install(1);
  const std::string plugin = start("p");
  const int old_pid = pid_of(plugin);
  pause_process(old_pid);
  // The two requests of one connection are read in order, so once the first is answered the second is as good as sent.
  HttpClient in_flight = connect();
  in_flight.send("GET", "/api/plugins/scan");
  in_flight.send("POST", "/api/plugins" + plugin + (has_tools() ? "/call" : "/invoke"),
                 R"({"tool":"which","method":"which"})");
  in_flight.receive();

  install(2);
  EXPECT_EQ("/" + text_at(reload("p").body, "instanceId"), plugin);
  EXPECT_CONTAINS(use(plugin, "which").body, R"("version":2)");
  resume_process(old_pid);
  EXPECT_CONTAINS(in_flight.receive().body, R"("version":1)");
  EXPECT_TRUE(ends(old_pid));
  EXPECT_EQ(at(get("").body, "running.1"), "");
}

TEST_P(Supervision, AReloadStartsAnInstanceIfThereIsNoneAndRevivesAFailedOne) {
  install(1, {}, "restart.max = 0");
  const std::string plugin = "/" + text_at(reload("p").body, "instanceId");
  use(plugin, "die");
  EXPECT_EQ(text_at(listed(plugin), "status"), "failed");
  EXPECT_EQ(reload(plugin.substr(1, 8)).status, 200);
  EXPECT_EQ(use(plugin, "which").status, 200);
}

TEST_P(Supervision, AskingForWhatTheDialectLacksSaysSo) {
  install(1);
  const std::string plugin = start("p");
  const Answer answer =
      has_tools() ? post(plugin + "/prompt", R"({"agentSessionId":"s","text":"x"})") : call(plugin, "echo");
  EXPECT_EQ(summary(answer), "400 unsupported_by_dialect not_started");
  EXPECT_CONTAINS(answer.body, "the " + GetParam() + " dialect");
}

}  // namespace
}  // namespace plugboard::test
