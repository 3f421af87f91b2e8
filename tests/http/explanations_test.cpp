#include "plugboard/wire/json_writer.hpp"
#include "support/served.hpp"

namespace plugboard::test {
namespace {

const std::string kCredential = "sk-SECRETabcdef0123456789";

// A mock agent, spoken to directly, inside an ora plugin or through the tunnel.
class AgentFailure : public Served, public ::testing::WithParamInterface<std::string> {
 protected:
  std::string add_agent(const std::string& script) {
    if (GetParam() == "tunnel") return data.add_tunnel("a", script);
    return data.add_mock("a", script, {}, GetParam(), "kind = \"agent\"");
  }
  Finished prompt_once(const std::string& folder) {
    return run({program("plugboard"), "prompt", folder, "hi", "--data-dir", data.path()});
  }
};

TEST_P(AgentFailure, AnInternalErrorComesWithItsDataAndStderr) {
  const std::string folder = add_agent(R"({"on": [{"method": "session/prompt", "do": [{"log": "quota server said no"},
    {"fail": {"code": -32603, "message": "Internal error", "data": {"details": "used up"}}}]}]})");
  const std::string a = start("a");
  const std::string line = prompt(a, new_session(a), "hi").line_with("error");
  EXPECT_EQ(text_at(line, "error.message"), "Internal error");
  for (const std::string& said : {text_at(line, "error.explanation"), prompt_once(folder).err}) {
    EXPECT_CONTAINS(said, R"(its data: {"details":"used up"})");
    EXPECT_CONTAINS(said, "quota server said no");
    EXPECT_LACKS(said, "login");
  }
}

TEST_P(AgentFailure, AWishForALoginComesWithTheWaysToLogIn) {
  const std::string folder = add_agent(R"({"on": [
    {"method": "initialize", "reply": {"protocolVersion": 1, "authMethods": [
      {"id": "web", "name": "Browser", "description": "Run `agent login`"}]}},
    {"method": "session/new", "fail": {"code": -32000, "message": "Authentication required"}}]})");
  const Answer refused = post(start("a") + "/forward", R"({"message":{"method":"session/new","params":{"cwd":"/"}}})");
  for (const std::string& said : {text_at(refused.body, "error.message"), prompt_once(folder).err})
    EXPECT_CONTAINS(said, R"(needs a login, and offers: Browser ("web"): Run `agent login`)");
}

TEST_P(AgentFailure, AuthenticateEndsAuthRequired) {
  add_agent(R"({"on": [
    {"method": "initialize", "do": [
      {"set": {"initialized": true}}, {"reply": {"protocolVersion": 1, "authMethods": [{"id": "key", "name": "A key"}]}}]},
    {"method": "authenticate", "params": {"methodId": "key", "_meta": {"apiKey": "opens-it"}},
     "do": [{"set": {"in": true}}, {"reply": {}}]},
    {"method": ["authenticate", "session/new", "session/prompt"], "when": {"state.in": {"$type": "absent"}},
     "fail": {"code": -32000, "message": "Authentication required"}}]})");
  const std::string a = start("a");
  const std::string line = prompt(a, "any", "hi").remaining_lines().at(0);
  EXPECT_EQ(text_at(line, "error.reason"), "auth_required");
  EXPECT_EQ(at(line, "error.details.authMethods"), R"([{"id":"key","name":"A key"}])");
  const Answer refused = post(a + "/forward", R"({"message":{"method":"session/new","params":{"cwd":"/"}}})");
  EXPECT_EQ(summary(refused), "502 auth_required completed");
  EXPECT_EQ(at(refused.body, "error.details"), at(line, "error.details"));
  EXPECT_EQ(at(refused.body, "error.rpc.code"), "-32000");
  EXPECT_TRUE(text_at(refused.body, "error.message").starts_with("the agent needs a login")) << refused.body;

  EXPECT_EQ(summary(post(a + "/authenticate")), "400 invalid_plugin_request not_started");
  EXPECT_EQ(summary(post(a + "/authenticate", R"({"methodId":"key"})")), "502 auth_required completed");
  EXPECT_EQ(post(a + "/authenticate", R"({"methodId":"key","_meta":{"apiKey":"opens-it"}})").status, 200);
  EXPECT_EQ(spoken(prompt(a, new_session(a), "hi").remaining_lines()), "You said: hi");
}

TEST_P(AgentFailure, WordsOfALoginCountUnlessTheCodeNamesAnotherCause) {
  add_agent(R"({"on": [{"method": "_fail", "fail": {"code": "${params.code}", "message": "Not logged in"}}]})");
  const std::string a = start("a");
  const auto fail_with = [&](const std::string& code) {
    return text_at(post(a + "/forward", R"({"message":{"method":"_fail","params":{"code":)" + code + "}}}").body,
                   "error.code");
  };
  EXPECT_EQ(fail_with("-32603"), "auth_required");
  EXPECT_EQ(fail_with("-32602"), "plugin_rpc_error");
}

TEST_P(AgentFailure, ALoginHasATimeOfItsOwn) {
  add_agent(R"({"on": [{"method": "authenticate", "do": "hang"}]})");
  serve({"--start-timeout", "60", "--call-timeout", "2", "--login-timeout", "2.1"});
  const Answer late = post(start("a") + "/authenticate", R"({"methodId":"web"})");
  EXPECT_EQ(summary(late), "504 plugin_timeout outcome_unknown");
  EXPECT_CONTAINS(late.body, "2.1 s (login-timeout)");
}

TEST_P(AgentFailure, ASecretOfARequestStaysOutOfItsErrorAndTheLog) {
  add_agent(R"({"on": [{"method": "session/new", "do": [{"log": "bad: ${params.mcpServers.0.env.0.value|base64}"},
    {"fail": {"code": -32603, "message": "no ${params.mcpServers.0.env.0.value}", "data": {"password": 987654321012}}}]}]})");
  const std::string a = start("a");
  const Answer failed = post(a + "/forward", R"({"message":{"method":"session/new","params":{"cwd":"/","mcpServers":[
    {"env":[{"name":"API_KEY","value":")" + kCredential +
                                                 R"("}]}]}}})");
  EXPECT_EQ(at(failed.body, "error.rpc"),
            R"({"code":-32603,"message":"no [redacted]","data":{"password":"[redacted]"}})");
  EXPECT_LACKS(failed.body, "SECRET");
  EXPECT_LACKS(failed.body, "987654321012");
  EXPECT_CONTAINS(logs(a), "bad: [redacted]");
}
INSTANTIATE_TEST_SUITE_P(Each, AgentFailure, ::testing::Values("acp", "ora", "tunnel"), param_as_name);

using Explanation = Served;

TEST_F(Explanation, OfATimeoutQuotesStderr) {
  data.add_mock("p", R"({"start": {"log": "cannot decode"}, "on": [{"method": "m", "do": "hang"}]})");
  serve({"--call-timeout", "0.05", "--start-timeout", "60"});
  EXPECT_CONTAINS(text_at(invoke(start("p"), "m").body, "error.message"), "its last stderr lines: cannot decode");
}

TEST_F(Explanation, OfAnErrorThatAnswersTheCallQuotesNone) {
  data.add_mock("p",
                R"({"start": {"log": "chatter"}, "on": [{"method": "m", "fail": {"code": -32602, "message": "no"}}]})");
  EXPECT_LACKS(invoke(start("p"), "m").body, "chatter");
}

TEST_F(Explanation, OfAFailedStartOrCheckQuotesStderr) {
  const std::string log = R"({"log": "no settings file"})";
  data.add_mock("refuses",
                R"({"on": [{"method": "initialize", "do": [)" + log +
                    R"(, {"fail": {"code": 5, "message": "no", "data": "why"}}]}]})",
                {}, "acp");
  data.add_mock("nonsense", R"({"on": [{"method": "initialize", "do": [)" + log + R"(, {"reply": {}}]}]})", {},
                "webcodex");
  data.add_mock("garbage", R"({"start": [)" + log + R"(, {"raw": "hello\n"}]})");
  for (const std::string id : {"refuses", "nonsense", "garbage"}) {
    for (const std::string route : {"", "/check"})
      EXPECT_CONTAINS(text_at(post(route, R"({"id":")" + id + "\"}").body, "error.message"), "no settings file") << id;
  }
}

using Credentials = Served;

TEST_F(Credentials, AreNotForgottenAfterThoseOfManyOtherUsers) {
  data.add_mock("p", R"({"on": [
    {"method": "invoke", "times": 1, "do": [{"set": {"first": "${params.context.credentials.KEY}"}}, "next"]},
    {"method": "tell", "do": [{"log": "job of ${state.first}"}, {"fail": "job of ${state.first}"}]}]})",
                {}, "executa");
  const std::string p = start("p");
  HttpClient client = connect();
  for (int user = 0; user < 400; ++user) {
    const std::string key = user == 0 ? kCredential : "key-of-user-" + std::to_string(user);
    client.send("POST", "/api/plugins" + p + "/call",
                R"({"tool":"echo","arguments":{"text":"a"},"credentials":{"KEY":")" + key + "\"}}");
    ASSERT_EQ(client.receive().status, 200);
  }
  const std::string failed = invoke(p, "tell").body;
  EXPECT_EQ(text_at(failed, "error.rpc.message"), "job of [redacted]");
  EXPECT_LACKS(failed, "SECRET");
  EXPECT_CONTAINS(logs(p), "job of [redacted]");
}

TEST_F(Credentials, InALineThatIsNotJsonStayOutOfTheErrorAndTheLog) {
  data.add_mock("p", R"({"on": [{"method": "m", "do": [
    {"raw": "{\"jsonrpc\":\"2.0\",\"id\":${id},\"result\":{\"access_token\": 'sk-SECRETabcdef0123456789'}}\n"}, "hang"]}]})",
                {}, "acp");
  const std::string p = start("p");
  const Answer failed = invoke(p, "m");
  EXPECT_EQ(text_at(failed.body, "error.code"), "plugin_malformed_json");
  EXPECT_LACKS(failed.body + logs(p), "SECRET");
}

TEST_F(Credentials, OnACommandLineStayOutOfLogsReportsAndTranscripts) {
  const Words command{"env", "API_TOKEN=" + kCredential, "sh", "-c",
                      "echo got $API_TOKEN; echo got $API_TOKEN >&2; exit 1"};
  data.add("p", "executa", command);
  const std::string failed = try_start("p").body;

  const auto file = [&](const std::string& name) { return (data.path() / name).string(); };
  const Words reports{"--json", file("r.json"), "--html", file("r.html"), "--junit", file("r.xml"), "--"};
  const Words check = concat(concat({program("plugboard-check"), "--dialect", "executa"}, reports), command);
  const Words record = concat({program("plugboard-mock"), "record", "-o", file("t.jsonl"), "--"}, command);
  run(record);
  for (Words mistaken : {check, record}) {
    std::erase(mistaken, "env");
    EXPECT_CONTAINS(run(mistaken).err, "cannot start \"API_TOKEN=[redacted]\"");
  }
  const std::string terminal = run(check).out;
  for (const std::string& text : {failed, terminal, read_file(file("r.json")), read_file(file("r.html")),
                                  read_file(file("r.xml")), read_file(file("t.jsonl"))}) {
    EXPECT_CONTAINS(text, "got [redacted]");
    EXPECT_LACKS(text, "SECRET");
  }
}

}  // namespace
}  // namespace plugboard::test
