#include <csignal>
#include <regex>

#include "plugboard/wire/json_writer.hpp"
#include "support/harness.hpp"
#include "support/http_client.hpp"

// `plugboard inspect` as a server. Its page is tested in tests/pages.
namespace plugboard::test {
namespace {

class Inspect : public ::testing::Test {
 protected:
  void start(Words arguments, const process::Environment& environment = {}) {
    arguments.insert(arguments.begin(), {program("plugboard"), "inspect", "--data-dir", data.path().string()});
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

  // Gives what the feed then says of the plugin. Throws if it has failed.
  static std::string await_start(HttpClient& feed) {
    for (;;) {
      std::string plugin = at(feed.line_with(R"({"plugin":)"), "plugin");
      if (text_at(plugin, "state") == "failed") throw std::runtime_error(plugin);
      if (text_at(plugin, "state") == "running") return plugin;
    }
  }

  // The first row that has a fault, of a mock with this one.
  std::string first_fault(const std::string& dialect, const std::string& fault) {
    start({"--no-open", "--dialect", dialect, "--", "plugboard-mock", dialect, "--fault", fault});
    return at(open_feed().line_with(R"("fault":)"), "row");
  }

  // What its report has to say.
  std::string check(const std::string& choices = "{}") {
    HttpClient feed = open_feed();
    await_start(feed);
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
  for (const std::string& target : Words{"/", "/feed", "/healthz", "/api/plugins/p/turns", "/x" + prefix, "/?" + secret,
                                         "/" + prefix, "/" + secret.substr(1) + "/", "/" + secret + "0/"}) {
    const Answer refused = exchange("GET", target);
    EXPECT_EQ(refused.status, 401) << target;
    EXPECT_LACKS(refused.body, secret);
  }
  EXPECT_EQ(exchange("POST", prefix + "restart", "", {{"Origin", "http://localhost:1"}}).status, 403);
  EXPECT_EQ(exchange("GET", prefix, "", {{"Host", "evil.example"}}).status, 403);
  EXPECT_EQ(exchange("POST", prefix + "api/plugins", R"({"id":"p"})").status, 404);
  EXPECT_EQ(exchange("GET", "/" + secret).headers.at("Location"), prefix);

  const std::string policy = exchange("GET", prefix).headers.at("Content-Security-Policy");
  EXPECT_CONTAINS(policy, "default-src 'none'; script-src 'self'; style-src 'self'");
  EXPECT_CONTAINS(policy, "frame-ancestors 'none'");
  EXPECT_LACKS(policy, "unsafe");
  HttpClient raw(port);
  raw.send("HEAD", prefix, "", {{"Connection", "close"}});
  const std::string head = raw.read_to_end();
  EXPECT_CONTAINS(head, "X-Content-Type-Options: nosniff");
  EXPECT_EQ(head.find("nosniff"), head.rfind("nosniff"));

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
    words.insert(words.begin(), {program("plugboard"), "inspect", "--no-open", "--data-dir", data.path().string()});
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
  start({"p"}, {{"BROWSER", data.write_program("my browser", "#!/bin/sh\necho \"$1\" >\"$OPENED\"")},
                {"OPENED", opened.string()}});
  EXPECT_EQ(run({"cat", opened.string()}).out, inspector->out);

  start({"p"}, {{"BROWSER", "no-such-browser"}});
  inspector->wait_for_error_output("no-such-browser is not installed; open that address yourself");
  EXPECT_EQ(exchange("GET", prefix).status, 200);
}

TEST_F(Inspect, ASignalEndsThePluginAndTheCheck) {
  const std::filesystem::path pids = data.path() / "pids";
  make_fifo(pids);
  // Only its first start, which makes the folder, gets an answer.
  const std::string script = R"(mkdir "$1" && exec "$0" executa; echo $$ >"$2"; exec sleep 600)";
  for (const int signal : {SIGINT, process::signals::kKill}) {
    start({"--no-open", "--dialect", "executa", "--", "sh", "-c", script, program("plugboard-mock"),
           (data.path() / std::to_string(signal)).string(), pids.string()});
    HttpClient feed = open_feed();
    const int own = std::stoi(at(await_start(feed), "instance.pid"));
    exchange("POST", prefix + "check");
    const int checked = std::stoi(run({"cat", pids.string()}).out);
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
  EXPECT_EQ(marked(first_fault("webcodex", "bad-utf8")), R"(\xf)");
  EXPECT_CONTAINS(first_fault("mcp", "batch"), R"("text":"[{)");
  EXPECT_CONTAINS(first_fault("ora-ipc", "answers-twice"), "which no open request has");
}

TEST_F(Inspect, EachProcessHasItsOwnRequestsAndTranscript) {
  data.add_mock("p", R"({"on": [{"method": "hang", "do": [{"log": "[plugboard] skipped nothing"}, "hang"]},
                                {"method": "twice", "do": [{"damage": {"copies": 2}}, {"reply": {}}]}]})",
                {}, "executa");
  start({"--no-open", "p"});
  HttpClient feed = open_feed();
  await_start(feed);
  HttpClient hanging(port);
  hanging.send("POST", prefix + "call", R"({"method":"hang"})");
  const std::string logged = feed.line_with("skipped nothing");
  EXPECT_EQ(text_at(logged, "row.from"), "stderr");
  exchange("POST", prefix + "restart");
  await_start(feed);
  exchange("POST", prefix + "call", R"({"method":"twice"})");
  EXPECT_CONTAINS(feed.line_with(R"("fault":)"), "which no open request has");

  const std::string first = exchange("GET", prefix + "transcript?row=" + at(logged, "row.number")).body;
  EXPECT_CONTAINS(first, R"("hang")");
  EXPECT_LACKS(first, "twice");
  EXPECT_LACKS(exchange("GET", prefix + "transcript").body, R"("hang")");
}

TEST_F(Inspect, AStartThatHangsShowsWhereItStopsAndCanBeGivenUp) {
  const std::string script =
      R"(mkdir "$1" || exec "$0" acp; printf '{"jsonrpc":'; printf "Use $MY_TOKEN? " >&2; exec sleep 600)";
  start({"--no-open", "--start-timeout", "600", "--dialect", "acp", "--", "sh", "-c", script, program("plugboard-mock"),
         (data.path() / "once").string()},
        {{"MY_TOKEN", "not-to-be-shown"}});
  EXPECT_CONTAINS(open_feed().line_with("Its stdout"), R"(has stopped with no line end: {\"jsonrpc\":)");
  HttpClient feed = open_feed();
  EXPECT_CONTAINS(feed.line_with("Its stderr"), "Use [redacted]? ");
  EXPECT_EQ(exchange("POST", prefix + "restart").status, 200);
  await_start(feed);
}

TEST_F(Inspect, ASecretOfTheCommandIsNotItsName) {
  start({"--no-open", "--dialect", "mcp", "--", "env", "--api-key", "not-to-be-shown", "weather-server"});
  const std::string plugin = open_feed().line_with(R"({"plugin":)");
  EXPECT_EQ(text_at(plugin, "plugin.manifest.displayName"), "weather-server");
  EXPECT_LACKS(plugin, "not-to-be-shown");
}

TEST_F(Inspect, AFloodOfStderrCostsTheOldestRowsAndNoMessageOfTheTranscript) {
  data.add_mock("p", R"({"on": [{"method": "flood", "do": [
    {"log": {"repeat": 260000, "text": "A line of the log, of which 260,000 come to well over 16 MiB in all.\n"}},
    {"log": "\u001b[1;32mlast\u001b[0m \u001b[2J\u001b["}]}]})");
  start({"--no-open", "p"});
  HttpClient feed = open_feed();
  await_start(feed);
  exchange("POST", prefix + "call", R"({"method":"flood"})");
  EXPECT_EQ(text_at(feed.line_with("last"), "row.text"), R"(last \x1b[2J\x1b[)");
  EXPECT_GT(std::stoi(at(open_feed().line_with(R"({"row")"), "row.number")), 10'000);
  const std::string transcript = exchange("GET", prefix + "transcript").body;
  EXPECT_CONTAINS(transcript.substr(0, 2000), "earlier lines of stderr were not kept");
  EXPECT_CONTAINS(run({program("plugboard-check"), "replay", data.write("saved.jsonl", transcript)}).out, "No fault");
}

TEST_F(Inspect, LeavingACallDoesNotEndAPluginThatCannotBeToldSo) {
  const std::filesystem::path gate = data.path() / "gate";
  make_fifo(gate);
  // It holds back the answer to its third request, which is the call.
  const std::string script =
      R"("$0" webcodex | { for n in 1 2; do read -r line; echo "$line"; done; read -r line; cat "$1"; echo "$line"; cat; })";
  start({"--no-open", "--call-timeout", "600", "--dialect", "webcodex", "--", "sh", "-c", script,
         program("plugboard-mock"), gate.string()});
  HttpClient feed = open_feed();
  await_start(feed);
  HttpClient caller(port);
  caller.send("POST", prefix + "call", R"({"tool":"echo"})");
  caller.receive_head();
  caller.close();
  EXPECT_CONTAINS(exchange("POST", prefix + "call", R"({"tool":"echo"})").body, "plugin_provider_busy");
  run({"tee", gate.string()});
  EXPECT_CONTAINS(feed.line_with("structuredContent"), R"("answers":)");
}

using InspectChecks = Inspect;

TEST_F(InspectChecks, APluginFromAListIsCheckedAsThatStartsIt) {
  const std::string config = data.write("servers.json", R"({"mcpServers": {"listed": {"command": "sh",
    "args": ["-c", "exec \"$MOCK\" mcp"], "env": {"MOCK": )" +
                                                            wire::json_string(program("plugboard-mock")) + "}}}}");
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
