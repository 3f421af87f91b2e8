#include <csignal>
#include <regex>

#include "support/harness.hpp"
#include "support/http_client.hpp"

// `plugboard inspect` as a server. Its page is tested in tests/pages.
namespace plugboard::test {
namespace {

class Inspect : public ::testing::Test {
 protected:
  void start(Words arguments, const process::Environment& environment = {}) {
    arguments.insert(arguments.begin(), {program("plugboard"), "inspect", "--data-dir", data.path()});
    inspector.emplace(arguments, environment);
    inspector->wait_for_output("\n");
    std::smatch parts;
    ASSERT_TRUE(std::regex_match(inspector->out, parts, std::regex(R"(http://127\.0\.0\.1:(\d+)(/[-0-9a-f]{36}/)\n)")))
        << inspector->out;
    port = std::stoi(parts[1]);
    prefix = parts[2];
  }

  Answer exchange(const std::string& method, const std::string& target, const std::string& body = "",
                  const Headers& headers = {}) const {
    HttpClient client(port);
    client.send(method, target, body, headers);
    return client.receive();
  }

  HttpClient open_feed() const {
    HttpClient feed(port);
    feed.send("GET", prefix + "feed");
    feed.receive_head();
    return feed;
  }

  // The first row that has a fault, of a mock with this one.
  std::string first_fault(const std::string& dialect, const std::string& fault) {
    start({"--no-open", "--dialect", dialect, "--", "plugboard-mock", dialect, "--fault", fault});
    return at(open_feed().line_with(R"("fault":)"), "row");
  }

  // What its report has to say.
  std::string check(const std::string& choices = "{}") {
    HttpClient feed = open_feed();
    feed.line_with(R"("state":"running")");
    EXPECT_EQ(exchange("POST", prefix + "check", choices).status, 200);
    feed.line_with(R"("state":"done")");
    return exchange("GET", prefix + "report").body;
  }

  DataFolder data;
  std::optional<Program> inspector;
  std::uint16_t port = 0;
  std::string prefix;
};

TEST_F(Inspect, NothingIsServedWithoutTheSecretOrToAnotherSite) {
  data.add_mock("p");
  start({"--no-open", "p"});
  const std::string secret = prefix.substr(1, prefix.size() - 2);
  for (const std::string& target : Words{"/", "/feed", "/healthz", "/api/plugins", "/x" + prefix, "/?" + secret,
                                         "/" + prefix, "/" + secret.substr(1) + "/", "/" + secret + "0/"}) {
    const Answer refused = exchange("GET", target);
    EXPECT_EQ(refused.status, 401) << target;
    EXPECT_LACKS(refused.body, secret);
  }
  EXPECT_EQ(exchange("POST", prefix + "restart", "", {{"Origin", "http://localhost:1"}}).status, 403);
  EXPECT_EQ(exchange("GET", prefix, "", {{"Host", "evil.example"}}).status, 403);
  EXPECT_EQ(exchange("GET", "/" + secret).headers.at("Location"), prefix);

  const std::string policy = exchange("GET", prefix).headers.at("Content-Security-Policy");
  EXPECT_CONTAINS(policy, "default-src 'none'; script-src 'self'; style-src 'self'");
  EXPECT_CONTAINS(policy, "frame-ancestors 'none'");
  EXPECT_LACKS(policy, "unsafe");

  const std::string first = prefix;
  start({"--no-open", "p"});
  EXPECT_NE(prefix, first);
}

TEST_F(Inspect, AMistakeIsNamed) {
  data.add_mock("p");
  start({"--no-open", "p"});
  const std::pair<Words, std::string> mistakes[] = {{{}, "give either"},
                                                    {{"p", "--", "sh"}, "give either"},
                                                    {{"--", "sh"}, "choose one with --dialect"},
                                                    {{"--dialect", "lsp", "--", "sh"}, "lsp"},
                                                    {{"--dialect", "mcp", "p"}, "--dialect is for a command"},
                                                    {{"nothing"}, "nothing"},
                                                    {{"--port", std::to_string(port), "p"}, "cannot listen"}};
  for (auto [words, advice] : mistakes) {
    words.insert(words.begin(), {program("plugboard"), "inspect", "--no-open", "--data-dir", data.path()});
    const Finished refused = run(words);
    EXPECT_EQ(refused.status, 2) << advice;
    EXPECT_EQ(refused.out, "");
    EXPECT_CONTAINS(refused.err, advice);
  }
}

TEST_F(Inspect, TheBrowserIsGivenTheAddress) {
  data.add_mock("p");
  const std::filesystem::path opened = data.path() / "opened";
  make_fifo(opened);
  start({"p"}, {{"BROWSER", data.write_program("my browser", "#!/bin/sh\necho \"$1\" >" + opened.string())}});
  EXPECT_EQ(run({"cat", opened}).out, inspector->out);

  start({"p"}, {{"BROWSER", "no-such-browser"}});
  inspector->wait_for_error_output("no-such-browser is not installed; open that address yourself");
  EXPECT_EQ(exchange("GET", prefix).status, 200);
}

TEST_F(Inspect, ASignalEndsThePluginAndTheCheck) {
  const std::filesystem::path pids = data.path() / "pids";
  make_fifo(pids);
  const std::string silent = "echo $$ >" + pids.string() + "; exec sleep 600";
  for (const int signal : {SIGINT, SIGKILL}) {
    const std::string once = data.path() / std::to_string(signal);
    start({"--no-open", "--dialect", "executa", "--", "sh", "-c",
           "mkdir " + once + " && exec plugboard-mock executa; " + silent});
    const int own = std::stoi(at(open_feed().line_with(R"("state":"running")"), "plugin.instance.pid"));
    exchange("POST", prefix + "check");
    const int checked = std::stoi(run({"cat", pids}).out);
    EXPECT_FALSE(is_running(own));
    EXPECT_EQ(exchange("POST", prefix + "check").status, 409);
    EXPECT_EQ(exchange("POST", prefix + "restart").status, 409);
    inspector->signal(signal);
    EXPECT_EQ(inspector->wait().code, signal == SIGINT ? std::optional(0) : std::nullopt);
    EXPECT_TRUE(ends(checked));
  }
}

TEST_F(Inspect, AFaultHasItsByteInEachFraming) {
  const auto marked = [](const std::string& row) {
    return text_at(row, "text").substr(std::stoul(at(row, "fault.mark")), 3);
  };
  for (const std::string& dialect : every_dialect()) {
    EXPECT_EQ(marked(first_fault(dialect, "bad-json")), "NaN") << dialect;
    EXPECT_EQ(marked(first_fault(dialect, "banner")), "Loa") << dialect;
  }
  EXPECT_EQ(marked(first_fault("webcodex", "bad-utf8")), R"(\xe)");
  EXPECT_CONTAINS(first_fault("ora-ipc", "answers-twice"), "which no open request has");
}

TEST_F(Inspect, PastItsLimitTheOldestTrafficGoesAndTheTranscriptSaysSo) {
  data.add_mock("p",
                R"({"on": [{"method": "flood", "do": [{"log": {"repeat": 260000, "text": "\n"}}, {"log": "last"}]}]})");
  start({"--no-open", "p"});
  HttpClient feed = open_feed();
  feed.line_with(R"("state":"running")");
  exchange("POST", prefix + "call", R"({"method":"flood"})");
  feed.line_with(R"("text":"last")");
  EXPECT_GT(std::stoi(at(open_feed().line_with(R"({"row")"), "row.number")), 10'000);
  const std::string transcript = exchange("GET", prefix + "transcript").body;
  EXPECT_CONTAINS(transcript, "earlier entries were not kept");
  EXPECT_LACKS(transcript, "$/initialize");
}

using InspectChecks = Inspect;

TEST_F(InspectChecks, APluginFromAListIsCheckedAsThatStartsIt) {
  const std::string needs_variable = R"("-c", "test $WANTED = yes && exec plugboard-mock )";
  const std::string config = data.write("servers.json", R"({"mcpServers": {"listed": {"command": "sh", "args": [)" +
                                                            needs_variable + R"(mcp"], "env": {"WANTED": "yes"}}}})");
  start({"--no-open", "--mcp-config", config, "listed"});
  EXPECT_CONTAINS(check(), "<title>Conformant: listed as mcp");
}

TEST_F(InspectChecks, ACredentialReachesTheToolsAndNotTheReport) {
  data.add_mock(
      "p",
      R"({"on": [{"method": "invoke", "when": {"params.context.credentials.API_KEY": "the-page-gave-this"}, "exit": 42}]})",
      {}, "executa");
  start({"--no-open", "p"});
  const std::string report = check(R"({"exercise": true, "credentials": {"API_KEY": "the-page-gave-this"}})");
  EXPECT_CONTAINS(report, "exited with status 42");
  EXPECT_LACKS(report, "the-page-gave-this");
}

}  // namespace
}  // namespace plugboard::test
