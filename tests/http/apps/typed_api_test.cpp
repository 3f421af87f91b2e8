#include <csignal>
#include <regex>

#include "support/served.hpp"

namespace plugboard::test {
namespace {

namespace fs = std::filesystem;

class TypedApi : public Served {
 protected:
  // Generates api.ts in the folder "client", and then compiles and runs a program there.
  Finished run_client(const std::string& main, const std::string& module) {
    const std::string folder = (data.path() / "client").string();
    serve({"--token", "sesame"});
    fs::create_directory_symlink(tool("node_modules"), folder + "/node_modules");
    const std::string description = exchange("GET", "/openapi.json", "", {{"Authorization", "Bearer sesame"}}).body;
    data.write("client/openapi.json", description);
    const Finished generated = run({tool("node_modules/.bin/openapi-typescript")}, description);
    EXPECT_EQ(generated.status, 0) << generated.err;
    data.write("client/api.ts", generated.out);

    const Finished compiled =
        run({tool("node_modules/.bin/tsc"), "--strict", "--noEmit", "--target", "es2022", "--module", module,
             "--typeRoots", tool("node_modules/@types"), "--types", "node", folder + "/" + main});
    EXPECT_EQ(compiled.status, 0) << compiled.out;
    return run({typescript_runtime(), "--no-install", folder + "/" + main, "http://127.0.0.1:" + std::to_string(port)},
               "", {{"PLUGBOARD_TOKEN", "sesame"}});
  }
};

TEST_F(TypedApi, AGeneratedClientCompilesAndUsesEveryOperation) {
  data.add_mock("agent", R"({"on": [
    {"method": "initialize", "do": [{"damage": {"set": {"result.authMethods": [{"id": "web", "name": "Web"}]}}}, "next"]},
    {"method": "authenticate", "do": [{"set": {"in": true}}, {"reply": {}}]},
    {"method": "session/new", "when": {"state.in": {"$type": "absent"}}, "fail": {"code": -32000, "message": "No"}}]})",
                {}, "acp");
  data.add_mock("tools", "", {}, "webcodex");
  data.add_mock("refused", "", {"bad-tool-name"}, "webcodex");
  fs::copy(source_path("tests/http/apps/typed-client"), data.path() / "client");
  const Finished tour = run_client("tour.ts", "preserve");
  EXPECT_EQ(tour.status, 0) << tour.err;
}

TEST_F(TypedApi, TheManualsClientCompilesAndRuns) {
  data.add_tunnel("demo.agent");
  const std::string manual = read_file(source_path("docs/rest-api.md"));
  const std::size_t begin = manual.find("```ts\n") + 6;
  data.write("client/hello.mts", manual.substr(begin, manual.find("```", begin) - begin));
  const Finished hello = run_client("hello.mts", "nodenext");
  EXPECT_EQ(hello.out, "You said: Hello") << hello.err;
}

TEST_F(TypedApi, TheManualAndTheDescriptionHaveTheSameErrorCodes) {
  const std::string manual = read_file(source_path("docs/rest-api.md"));
  const std::string table = manual.substr(manual.find("| Status | Code | Meaning |"));
  const std::regex code(R"(\| \d+ \| `([a-z_]+)`)");
  const std::set<std::string> documented(std::sregex_token_iterator(table.begin(), table.end(), code, 1),
                                         std::sregex_token_iterator());
  const std::string codes = at(exchange("GET", "/openapi.json").body, "components.schemas.ErrorCode.enum");
  std::set<std::string> described;
  for (const wire::JsonView each : wire::JsonView(codes).elements()) described.insert(each.string());
  EXPECT_EQ(described, documented);
}

TEST_F(TypedApi, EveryMemberThatIsDescribedIsKnown) {
  data.add_mock("p");
  const std::string p = start("p");
  const std::string api = exchange("GET", "/openapi.json").body;
  int bodies = 0;
  for (const auto& [path, methods] : wire::JsonView(api)["paths"].members()) {
    const std::string name = methods["post"]["requestBody"]["content"]["application/json"]["schema"]["$ref"].string();
    if (name.empty()) continue;
    const wire::JsonView schema = wire::JsonView(api)["components"]["schemas"][name.substr(name.rfind('/') + 1)];
    for (const wire::JsonView form : schema["anyOf"].present() ? schema["anyOf"].elements() : std::vector{schema}) {
      std::string body = R"({"stray":0)";
      for (const auto& [member, shape] : form["properties"].members()) body += "," + std::string(member.raw()) + ":0";
      const Answer answer = exchange("POST", std::regex_replace(path.string(), std::regex("/\\{id\\}"), p), body + "}");
      EXPECT_EQ(at(answer.body, "unknownMembers"), R"(["stray"])") << path.raw();
      ++bodies;
    }
  }
  EXPECT_EQ(bodies, 12);
}

TEST_F(TypedApi, AnUnknownMemberIsAcceptedAndNamed) {
  data.add_mock("agent", "", {}, "acp");
  serve({"--log-format", "json"});
  const std::string agent = start("agent");
  const Answer sound = invoke(agent, "echo", R"({"any":1})");
  EXPECT_LACKS(sound.body, "unknownMembers");
  EXPECT_FALSE(sound.headers.contains("Plugboard-Unknown-Members"));

  for (int i = 0; i < 3; ++i) {
    const Answer answer = post(agent + "/forward", R"({"message":{"method":"echo","id":1,"parms":{}},"a\r\nb, é":1})");
    EXPECT_EQ(answer.status, 200);
    EXPECT_EQ(at(answer.body, "unknownMembers"), R"(["message.parms","a\\r\\nb, é"])");
    EXPECT_EQ(answer.headers.at("Plugboard-Unknown-Members"), "message.parms, a%5Cr%5Cnb%2C%20%C3%A9");
  }
  HttpClient turn =
      begin_post(agent + "/prompt", R"({"agentSessionId":")" + new_session(agent) + R"(","text":"hi","detatch":true})");
  EXPECT_EQ(turn.receive_head().headers.at("Plugboard-Unknown-Members"), "detatch");
  const Words lines = turn.remaining_lines();
  EXPECT_EQ(at(lines.at(0), "unknownMembers"), R"(["detatch"])");
  EXPECT_EQ(lines.back(), R"({"type":"end"})");

  server->wait_for_error_output("detatch");
  EXPECT_CONTAINS(server->err, R"("event":"unknown_members")");
  EXPECT_CONTAINS(server->err, "message.parms");
  EXPECT_EQ(server->err.find("message.parms"), server->err.rfind("message.parms"));
}

TEST_F(TypedApi, OnlySoManyUnknownMembersAreNamed) {
  std::string body = R"({"id":"nobody")";
  for (int i = 0; i < 1000; ++i) body += ",\"" + std::to_string(i) + std::string(1000, 'x') + "\":0";
  const Answer answer = post("", body + "}");
  EXPECT_EQ(summary(answer), "404 plugin_not_found not_started");
  const std::string named = at(answer.body, "unknownMembers");
  EXPECT_EQ(wire::JsonView(named).elements().size(), 16U);
  EXPECT_LT(named.size(), 1200U);
}

}  // namespace
}  // namespace plugboard::test
