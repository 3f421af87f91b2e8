#include <csignal>

#include "support/served.hpp"

namespace plugboard::test {
namespace {

class Stopping : public Served {
 protected:
  // A plugin that notes each stage of being stopped in a file, and obeys none.
  std::string add_stubborn_plugin() {
    const std::string script = data.write("script.jsonc", R"({
      "on": [{"method": "$/deactivate", "do": [{"log": "deactivate ${params.reason}"}, "hang"]},
             {"method": "$/exit", "log": "exit"}],
      "eof": [{"log": "eof"}, "hang"]})");
    data.add("p", "ora-ipc",
             {"bash", "-c", R"(exec 2>stages; trap 'echo term >&2' TERM; "$0" ora-ipc "$1" --fault ignores-sigterm <&0 &
                               while :; do wait; done)",
              program("plugboard-mock"), script},
             "timeouts.stop = 0.5");
    return (data.path() / "plugins/p/stages").string();
  }
};

TEST_F(Stopping, GoesThroughEveryStageInOrder) {
  const std::string stages = add_stubborn_plugin();
  const std::string plugin = start("p");
  const int pid = pid_of(plugin);
  EXPECT_EQ(post(plugin + "/stop").status, 200);
  EXPECT_FALSE(is_running(pid));
  EXPECT_EQ(read_file(stages), "deactivate manualStop\nexit\neof\nterm\n");
}

TEST_F(Stopping, ALazyPluginIsNotDeactivated) {
  const std::string stages = add_stubborn_plugin();
  EXPECT_EQ(post(start_lazily("p") + "/stop").status, 200);
  EXPECT_EQ(read_file(stages), "exit\neof\nterm\n");
}

TEST_F(Stopping, APluginThatReadsNothingIsStoppedAndItsCallsEnd) {
  data.add_mock("p", R"({"on": [{"method": "deaf", "do": [{"notify": "deaf"}, "freeze"]}]})", {}, "ora-ipc",
                "timeouts.stop = 0.05");
  const std::string plugin = start("p");
  HttpClient open = begin_post(plugin + "/invoke", R"({"method":"deaf"})");
  events(plugin).line_with("deaf");
  EXPECT_EQ(post(plugin + "/stop").status, 200);
  EXPECT_EQ(summary(open.receive()), "502 plugin_manager_stopping outcome_unknown");
}

TEST_F(Stopping, SigintAndSigtermStopThePluginsAndAnswerTheirClients) {
  for (const int signal : {SIGINT, SIGTERM}) {
    const std::string stages = add_stubborn_plugin();
    data.add_tunnel("agent");
    serve();
    const int pid = pid_of(start("p"));
    const std::string agent = start("agent");
    HttpClient turn = prompt(agent, new_session(agent), "/wait");
    turn.line_with("waiting");

    server->signal(signal);
    EXPECT_EQ(text_at(turn.remaining_lines().back(), "error.outcome"), "outcome_unknown");
    EXPECT_EQ(server->wait().code, 0);
    EXPECT_FALSE(is_running(pid));
    EXPECT_EQ(read_file(stages), "deactivate shutdown\nexit\neof\nterm\n");
  }
}

constexpr const char* kTellsItsPids = R"({"on": [{"method": "pids", "reply": ["${pid}", "${state.child}"]}]})";

TEST_F(Stopping, NothingOutlivesAHostThatIsKilled) {
  const Words stubborn{"leaves-child", "outlives-stdin", "ignores-sigterm"};
  data.add_mock("p", kTellsItsPids, stubborn);
  data.add_tunnel("agent", kTellsItsPids, stubborn);
  const std::string own = at(invoke(start("p"), "pids").body, "result");
  const std::string agents =
      at(post(start("agent") + "/forward", R"({"message":{"method":"pids"}})").body, "result.response");

  server->signal(process::signals::kKill);
  for (const std::string& pid : {at(own, "0"), at(own, "1"), at(agents, "0"), at(agents, "1")})
    EXPECT_TRUE(ends(std::stoi(pid)));
  server.reset();
}

TEST_F(Stopping, APluginsDescendantsGoWithIt) {
  data.add_mock("p", kTellsItsPids, {"leaves-child", "dies-in-handler"});
  const std::string plugin = start("p");
  const int child = std::stoi(at(invoke(plugin, "pids").body, "result.1"));
  EXPECT_EQ(invoke(plugin, "echo").status, 502);
  EXPECT_TRUE(ends(child));
}

}  // namespace
}  // namespace plugboard::test
