#include "embedder/embedder.hpp"
#include "plugboard/dialects/dialect.hpp"

namespace embedder {
namespace {

using runtime::State;

class ReleasedHost : public WithHost {
 protected:
  void install(const std::string& id, const std::string& dialect, const std::string& script = "{}") {
    const auto place = folder / "plugins" / id;
    std::filesystem::create_directories(place);
    std::ofstream(place / "script.jsonc") << script;
    std::ofstream(place / "plugboard.toml") << "id = '" << id << "'\ndialect = '" << dialect
                                            << "'\ncommand = ['plugboard-mock', '" << dialect << "', 'script.jsonc']\n";
  }

  Running start_command(std::string_view dialect, const Words& command) {
    return start(dialects::manifest_for_command(*dialects::find_dialect(dialect), command));
  }
};

TEST_F(ReleasedHost, FindsInvokesAndStopsAPlugin) {
  install("weather", "ora-ipc");
  EXPECT_EQ(host.scan().plugins.at(0).id, "weather");
  const Running weather = start("weather", runtime::Activation::on_first_call);
  EXPECT_EQ(weather->state(), State::initialized);
  EXPECT_EQ(invoke(weather, "echo", R"({"n":9007199254740993})"), R"({"n":9007199254740993})");
  EXPECT_EQ(invoke(weather, "nothing"), failure_codes::kRpcError);
  EXPECT_EQ(*host.find_instance(weather->id().substr(0, 8)), weather);

  wait_for([&](auto on_stopped) { weather->stop(on_stopped); });
  EXPECT_EQ(weather->state(), State::stopped);
  EXPECT_TRUE(host.instances().empty());
  EXPECT_THAT(logged, ::testing::Contains("started"));
}

TEST_F(ReleasedHost, FollowsEventsAcrossAReload) {
  install("weather", "ora-ipc");
  const Running weather = start("weather");
  const auto events = weather->events();
  EXPECT_EQ(next<runtime::StateChange>(*events).state, State::running);
  invoke(weather, "ping");
  EXPECT_EQ(next<runtime::Notification>(*events).method, "$/hello");

  install("weather", "ora-ipc", R"({"on":[{"method":"edition","reply":2}]})");
  EXPECT_THAT(value_of<std::vector<Running>>([&](auto on_reloaded) { host.reload("weather", on_reloaded); }),
              ElementsAre(weather));
  EXPECT_EQ(next<runtime::StateChange>(*events).state, State::reloaded);
  EXPECT_EQ(invoke(weather, "edition"), "2");
}

TEST_F(ReleasedHost, CallsToolsAndServesTheirRequests) {
  install("asker", "executa", R"({"tools":[{"name":"ask","do":[
    {"call":"sampling/createMessage","with":{}}, {"reply":"${answer.result}"}]}]})");
  EXPECT_THAT(value_of<runtime::Admission>([&](auto on_checked) { host.check("asker", on_checked); }).tools,
              HasSubstr(R"("name":"ask")"));
  const Running asker = start("asker");
  EXPECT_THAT(*asker->tools(), HasSubstr(R"("name":"ask")"));
  const std::string result = call(asker, {"ask"});
  EXPECT_EQ(wire::JsonView(result)["data"].raw(), R"({"to":"asker"})");
  EXPECT_FALSE(asker->is_tool_failure(result));
  EXPECT_EQ(call(asker, {"nothing"}), failure_codes::kUnknownTool);
}

TEST_F(ReleasedHost, StreamsATurnAndAnswersItsPermissionRequest) {
  for (const std::string dialect : {"acp", "ora-ipc", "ora"}) {
    SCOPED_TRACE(dialect);
    const Running agent = start_command(dialect, {"plugboard-mock", dialect});
    EXPECT_THAT(reply_to([&](auto on_reply) { agent->connect(on_reply); }), HasSubstr(R"("status":"connected")"));
    const std::string session =
        new_session([&](const auto& request, auto on_reply) { agent->forward(request, on_reply); });
    const auto turn = prompt(agent, session, "/permission");
    const std::string id = next<runtime::PermissionRequest>(*turn).permission_id;
    EXPECT_EQ(reply_to([&](auto on_reply) { agent->answer_permission(session, id, std::string(kAllow), on_reply); }),
              "{}");
    EXPECT_THAT(next<runtime::SessionUpdate>(*turn).update, HasSubstr("permission: allow"));
    EXPECT_EQ(next<runtime::Completed>(*turn).stop_reason, "end_turn");
    EXPECT_TRUE(turn->finished());
  }
}

TEST_F(ReleasedHost, RunsAnSdkPluginInEachDialect) {
  for (const std::string dialect : {"ora-ipc", "ora", "webcodex", "executa"}) {
    SCOPED_TRACE(dialect);
    const Running plugin = start_command(dialect, {"released-plugin", "--dialect", dialect});
    const auto use = [&](const std::string& tool, const std::string& arguments) {
      return plugin->has_tools() ? call(plugin, {tool, arguments}) : invoke(plugin, tool, arguments);
    };
    EXPECT_THAT(use("greet", R"({"who":"world"})"), HasSubstr(R"("greeting":"Hello, world!")"));
    EXPECT_THAT(use("shout", R"({"args":["hey"]})"), HasSubstr(R"("output":"hey!)"));
  }
}

TEST_F(ReleasedHost, RunsAServerOfThePluginsOwn) {
  const Running plugin = start_command("ora-ipc", {"released-plugin", "own-server"});
  EXPECT_EQ(invoke(plugin, "session"), '"' + plugin->session_id() + '"');
  EXPECT_EQ(invoke(plugin, "nothing"), failure_codes::kRpcError);
}

}  // namespace
}  // namespace embedder
