#include "support/served.hpp"

namespace plugboard::test {
namespace {

// A mock agent, spoken to directly, inside an ora plugin or through the tunnel.
class AgentFailure : public Served, public ::testing::WithParamInterface<std::string> {
 protected:
  std::string add_agent(const std::string& script) {
    if (GetParam() == "tunnel") return data.add_tunnel("a", script);
    return data.add_mock("a", script, {}, GetParam(), "kind = \"agent\"");
  }
  Finished prompt_once(const std::string& folder) {
    return run({program("plugboard"), "prompt", folder, "hi", "--data-dir", data.path().string()});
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
    {"env":[{"name":"API_KEY","value":"sk-SECRETabcdef0123456789"}]}]}}})");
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

}  // namespace
}  // namespace plugboard::test
