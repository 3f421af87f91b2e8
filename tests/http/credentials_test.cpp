#include "support/served.hpp"

namespace plugboard::test {
namespace {

const std::string kCredential = "sk-SECRETabcdef0123456789";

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
