#include <regex>

#include <boost/algorithm/string.hpp>

#include "support/served.hpp"

namespace plugboard::test {
namespace {

class Service : public Served {
 protected:
  Words with_settings(const std::string& toml, const Words& flags = {}) {
    return concat({program("plugboard"), "serve", "--config", data.write("serve.toml", toml)}, flags);
  }
};

TEST_F(Service, APluginStartsWithTheHostAndACallWaitsForIt) {
  make_fifo(data.path() / "gate");
  data.add("slow", "ora-ipc",
           {"sh", "-c", R"([ -e "$0/opened" ] || read line < "$0/gate"; exec "$1" ora-ipc)", data.path().string(),
            program("plugboard-mock")},
           "autostart = true");
  data.add_mock("quick", "", {}, "executa", "autostart = true");
  data.add_mock("manual");
  HttpClient early = begin_post("/slow/invoke", R"({"method":"echo","params":{"n":1}})");
  HttpClient reloading = begin_post("/reload", R"({"id":"slow"})");
  begin_post("/slow/stop", "").close();
  EXPECT_EQ(call("/quick", "echo", R"({"text":"hi"})").status, 200);
  EXPECT_CONTAINS(invoke("/manual", "echo").body, "start the plugin first");
  wait_for_metric("connections", 3);

  data.write("opened", "");
  data.write("gate", "\n");
  EXPECT_EQ(reloading.receive().status, 200);
  EXPECT_EQ(at(early.receive().body, "result"), R"({"n":1})");
  const std::string running = get("").body;
  EXPECT_EQ(text_at(running, "running.0.status"), "running");
  EXPECT_EQ(text_at(running, "running.1.status"), "running");
  EXPECT_EQ(at(running, "running.2"), "");
}

TEST_F(Service, AFailedAutostartIsToldAndHindersNoOther) {
  data.add("broken", "ora-ipc", {"no-such-program"}, "autostart = true");
  data.add_mock("sound", "", {}, "ora-ipc", "autostart = true");
  serve({"--log-format", "json", "--log-level", "info"});
  const Answer refused = invoke("/broken", "echo");
  EXPECT_EQ(summary(refused), "404 instance_not_found not_started");
  EXPECT_CONTAINS(refused.body, "no-such-program");
  EXPECT_EQ(invoke("/sound", "echo").status, 200);
  server->wait_for_error_output(R"("level":"error","event":"autostart_failed")");
  server->wait_for_error_output(R"("event":"started")");
}

TEST_F(Service, AFlagStartsAPluginWhateverItsManifest) {
  data.add_tunnel("agent");
  data.add_mock("both", "", {}, "ora-ipc", "autostart = true");
  serve({"--autostart", "agent", "--autostart", "both", "--autostart", "agnet", "--log-format", "json"});
  for (const std::string plugin : {"/agent", "/both"}) EXPECT_EQ(post(plugin + "/connect").status, 200);
  server->wait_for_error_output(R"("pluginId":"agnet")");
  EXPECT_CONTAINS(text_at(post("/agnet/connect").body, "error.message"), R"(there is no plugin "agnet")");
}

TEST_F(Service, TheGatewaySharesTheInstanceThatStartsWithTheHost) {
  data.add_mock("tools", "", {}, "mcp", "autostart = true");
  serve({"--mcp"});
  const std::string instance = text_at(call("/tools", "echo", R"({"text":"hi"})").body, "instanceId");
  HttpClient client = connect();
  client.send(
      "POST", "/mcp", R"({"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"_meta":{
    "io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}})",
      {{"Content-Type", "application/json"}, {"MCP-Protocol-Version", "2026-07-28"}, {"Mcp-Method", "tools/list"}});
  EXPECT_CONTAINS(client.receive().body, "tools__echo");
  EXPECT_EQ(text_at(get("").body, "running.0.instanceId"), instance);
  EXPECT_EQ(at(get("").body, "running.1"), "");
}

TEST_F(Service, AHostCanStopWhileAPluginStartsWithIt) {
  data.add("stuck", "ora-ipc", {"plugboard-mock", "acp", "--fault=silent"},
           "autostart = true\n[timeouts]\nstop = 0.01");
  HttpClient waiting = begin_post("/stuck/invoke", R"({"method":"echo"})");
  wait_for_metric("connections", 2);
  stop_server();
  EXPECT_LACKS(server->err, "did not start");
  server.reset();
}

TEST_F(Service, APluginsIdNamesItsOneLiveInstance) {
  data.add_mock("p", R"({"on": [{"method": "die", "exit": 1}]})", {}, "ora-ipc", "[restart]\nmax = 0");
  const auto reached = [&] { return "/" + text_at(invoke("/p", "echo").body, "instanceId"); };
  const std::string first = start("p");
  EXPECT_EQ(reached(), first);
  const std::string second = start("p");
  const Answer ambiguous = invoke("/p", "echo");
  EXPECT_EQ(summary(ambiguous), "409 ambiguous_instance not_started");
  EXPECT_CONTAINS(ambiguous.body, second.substr(1));
  invoke(first, "die");
  EXPECT_EQ(reached(), second);
  invoke("/p", "die");
  EXPECT_EQ(summary(invoke("/p", "echo")), "409 plugin_provider_unavailable not_started");
  post("/p/stop");
  EXPECT_EQ(listed(second), "");
  post("/p/stop");
  EXPECT_EQ(summary(invoke("/p", "echo")), "404 instance_not_found not_started");
}

TEST_F(Service, AShortIdCountsOnlyWhileNoOtherPluginHasIt) {
  const auto install = [&](const std::string& space) {
    const std::string folder = "plugins/installed/" + space + "/foo/1.0.0/";
    data.write(folder + "orax.toml",
               "resolver = 1\nidentifier = 'foo'\nkind = 'agent'\nversion = '1.0.0'\ndescription = 'x'");
    data.write(folder + "main.js", "");
  };
  serve({}, {{"ORA_DENO_PATH", data.write_program("deno", "#!/bin/sh\nexec '" + program("plugboard-mock") + "' ora")}});
  install("a");
  start("a/foo");
  EXPECT_EQ(get("/foo/logs").status, 200);
  install("b");
  get("/scan");
  EXPECT_EQ(summary(post("/foo/stop")), "404 instance_not_found not_started");
  data.add_mock("foo");
  get("/scan");
  EXPECT_EQ(summary(post("/foo/stop")), "404 instance_not_found not_started");
  EXPECT_EQ(get("/a%2Ffoo/logs").status, 200);
}

TEST_F(Service, APluginsIdIsNeverTakenForAPrefix) {
  data.add_mock("p");
  const std::string prefix = start("p").substr(1, 8);
  data.add_mock(prefix);
  const std::string namesake = start(prefix);
  EXPECT_EQ("/" + text_at(invoke("/" + prefix, "echo").body, "instanceId"), namesake);
  EXPECT_EQ(post("/" + prefix + "/stop").status, 200);
  EXPECT_EQ(post("/" + prefix + "/stop").status, 404);
}

TEST_F(Service, ASettingsFileIsReadAsUsersSaveIt) {
  data.add_mock("p");
  launch(with_settings(
             "\xef\xbb\xbf# Mine\r\nport = 0\r\ndata-dir = '.'  # beside this file\r\ntoken = \"a#b, c\\u0021\"\r\n"
             "allow-origin = [\r\n  'http://one.example', # first\r\n  'http://two.example',\r\n]\r\n"
             "mcp = false\r\nmax-instances = 5\r\ncall-timeout = 60.5\r\nmax-memory = '1GiB'\r\n",
             {"--max-instances", "1"}),
         {{"PLUGBOARD_TOKEN", "from the environment"}});
  const Headers headers{{"Authorization", "Bearer a#b, c!"}, {"Origin", "http://two.example"}};
  EXPECT_EQ(post("", R"({"id":"p"})", headers).status, 200);
  EXPECT_EQ(summary(post("", R"({"id":"p"})", headers)), "429 too_many_instances not_started");
  EXPECT_EQ(exchange("POST", "/mcp", "{}", headers).status, 404);
}

TEST_F(Service, ASettingMayNameTheHomeAndASizeItsUnit) {
  const std::string home = (data.path() / "home").string();
  launch(with_settings("port = 0\ndata-dir = '~/mine'\nmax-body-bytes = '1KiB'"),
         {{"HOME", home}, {"USERPROFILE", home}});
  server->wait_for_error_output("their folder is " + (data.path() / "home/mine/plugins").make_preferred().string());
  EXPECT_CONTAINS(post("", std::string(2000, ' ')).body, "over the limit of 1024 bytes");
}

TEST_F(Service, EveryFlagOfServeCanBeASetting) {
  const std::map<std::string, std::string> values{{"host", "'127.0.0.1'"},
                                                  {"port", "0"},
                                                  {"allow-host", "['a', 'b']"},
                                                  {"allow-origin", "'http://a'"},
                                                  {"data-dir", "'.'"},
                                                  {"runner-toml", "'empty.toml'"},
                                                  {"mcp-config", "['empty.json']"},
                                                  {"inherit-env", "[]"},
                                                  {"permissions", "'ask'"},
                                                  {"log-level", "'error'"},
                                                  {"log-format", "'json'"},
                                                  {"max-memory", "'64MiB'"},
                                                  {"mcp", "true"},
                                                  {"mcp-plugin", "['plugins/p']"},
                                                  {"bare-names", "true"},
                                                  {"offer", "['*']"},
                                                  {"hide", "[]"},
                                                  {"autostart", "['p']"},
                                                  {"token", "'t'"}};
  data.add("p", "executa", {"/bin/sh", "-c", R"(echo "mark=$MARK." >&2; exec "$0" executa)", program("plugboard-mock")},
           "autostart = true");
  data.write("empty.toml", "");
  data.write("empty.json", R"({"mcpServers":{}})");
  const std::string help = run({program("plugboard"), "serve", "--help"}).out;
  const std::regex flag("\n +--([a-z-]+)");
  std::string toml = "[serve]\n";
  for (std::sregex_token_iterator each(help.begin(), help.end(), flag, 1), end; each != end; ++each) {
    if (*each != "config") toml += each->str() + " = " + (values.contains(*each) ? values.at(*each) : "60000") + "\n";
  }
  boost::replace_first(toml, "max-name-length = 60000", "max-name-length = 60");
  EXPECT_CONTAINS(toml, "max-sessions");
  launch(with_settings(toml), {{"MARK", "inherited"}});
  const Headers with_token{{"Authorization", "Bearer t"}};
  std::string log;
  wait_until([&] {
    log = get("/p/logs", with_token).body;
    return contains(log, "mark=");
  });
  EXPECT_CONTAINS(log, "mark=.");
  EXPECT_EQ(exchange("GET", "/mcp", "", with_token).status, 405);
}

TEST_F(Service, AMistakeInTheSettingsIsNamedWithItsPlace) {
  const std::pair<std::string, std::string> mistakes[] = {
      {"allow_origin = 'http://a'", R"(did you mean "allow-origin")"},
      {"max-calls = 0", "--max-calls"},
      {"port = 'x'", "--port"},
      {"call-timeout = -1", "must be seconds"},
      {"log-level = 'loud'", "--log-level"},
      {"mcp = 'yes'", "must be a boolean"},
      {"token = ['a', 'b']", "must be a string"},
      {"offer = ['a']", "requires --mcp"},
      {"config = 'other.toml'", "config"},
      {"mcp-config = 'none.json'", "none.json"},
      {"token = ''", "must not be empty"},
      {"allow-origin = ['*']", "name each one"},
      {"port = ", "line 2"}};
  for (const auto& [line, cause] : mistakes) {
    const Finished refused = run(with_settings("# First\n" + line + "\n"));
    EXPECT_EQ(refused.status, 2) << line;
    EXPECT_CONTAINS(refused.err, "serve.toml: line 2");
    EXPECT_CONTAINS(refused.err, cause);
  }
  const Finished missing = run({program("plugboard"), "serve", "--config", (data.path() / "none.toml").string()});
  EXPECT_EQ(missing.status, 2);
  EXPECT_CONTAINS(missing.err, "none.toml");
}

TEST_F(Service, ANewcomersMistakeIsToldWithTheWayOut) {
  data.add_mock("greeter");
  serve({"--token", "sesame", "--autostart", "greter"});
  const Headers token{{"Authorization", "Bearer sesame"}};
  const std::string failed = text_at(post("/greter/invoke", R"({"method":"echo"})", token).body, "error.message");
  EXPECT_CONTAINS(failed, R"(did you mean "greeter"?)");
  EXPECT_CONTAINS(failed, "reload it to try again");
  data.add_mock("late");
  EXPECT_CONTAINS(post("/late/invoke", R"({"method":"echo"})", token).body, "start the plugin first");
  EXPECT_CONTAINS(get("", {{"Authorization", "Bearer "}}).body, "has no bearer token");
  HttpClient mcp_client = connect();
  mcp_client.send("POST", "/mcp", "{}", token);
  EXPECT_CONTAINS(mcp_client.receive().body, "started without --mcp");

  EXPECT_CONTAINS(run({program("plugboard"), "serve", "--port", std::to_string(port)}).err, "--port chooses another");
  EXPECT_CONTAINS(run({program("plugboard"), "serve", "--config", "none.toml"}).err, "plugboard: none.toml: ");
  EXPECT_EQ(run({program("plugboard"), "call", "./greter"}).err, "plugboard: ./greter is not a folder\n");
}

TEST_F(Service, TheLogSaysWhoseToolsAreServed) {
  const DataFolder elsewhere;
  const std::string plugin = elsewhere.add_mock("greeter", "", {}, "executa");
  serve({"--mcp", "--mcp-plugin", plugin, "--log-level", "info"});
  server->wait_for_error_output("/mcp, with the tools of " + plugin);
}

TEST_F(Service, AStartThatFailsIsAJsonLineToo) {
  serve();
  const Finished refused = run(with_settings("log-format = 'json'\ndata-dir = '.'\nport = " + std::to_string(port)));
  EXPECT_EQ(refused.status, 2);
  EXPECT_EQ(text_at(refused.err, "event"), "cannot_serve");
}

std::pair<std::string, std::string> split_assignment(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) return {text, ""};
  return {text.substr(0, equals), text.substr(equals + 1)};
}

// As systemd would, with the test's folder as the home, and the program where pip puts it.
TEST_F(Service, TheUnitsCommandsServeWithNoSettingsFile) {
  std::filesystem::create_directories(data.path() / ".local/bin");
  std::filesystem::create_symlink(program("plugboard"), data.path() / ".local/bin/plugboard");
  data.write(".local/share/plugboard-host/plugins/p/plugboard.toml",
             "id = 'p'\ndialect = 'ora-ipc'\nautostart = true\ncommand = ['plugboard-mock', 'ora-ipc']");
  process::Environment environment{{"ORA_PORT", "0"}};
  const std::string home = data.path().string();
  Words command;
  for (std::string line : lines_of(read_file(source_path("ci/packages/plugboard.service")))) {
    boost::replace_all(line, "%E", "%h/.config");
    const auto [key, value] = split_assignment(line);
    Words words;
    boost::split(words, value, boost::is_space());
    for (std::string& word : words) boost::replace_all(word, "%h", home);
    if (key == "Environment") {
      const auto [name, setting] = split_assignment(words[0]);
      environment[name] = setting;
    } else if (key == "ConfigurationDirectory") {
      std::filesystem::create_directories(data.path() / ".config" / words[0]);
    } else if (key == "ExecStartPre") {
      EXPECT_EQ(run(words, "", environment).status, 0);
    } else if (key == "ExecStart") {
      command = words;
    }
  }
  launch(command, environment);
  EXPECT_EQ(invoke("/p", "echo").status, 200);
}

}  // namespace
}  // namespace plugboard::test
