#include "plugboard/runtime/discovery.hpp"

#include "plugboard/dialects/dialect.hpp"
#include "support/harness.hpp"

namespace plugboard::test {
namespace {

class Discovery : public ::testing::Test {
 protected:
  runtime::Scan scan() { return runtime::scan_plugins(folder.path()); }

  dialects::Manifest read(const std::string& name, const std::string& content) {
    folder.write("p/" + name, content);
    const runtime::Scan found = scan();
    if (!found.problems.empty()) throw std::runtime_error(found.problems.front().message);
    return found.plugins.at(0);
  }

  std::string problem(const std::string& name, const std::string& content) {
    const std::string file = folder.write("p/" + name, content);
    const runtime::Scan found = scan();
    EXPECT_TRUE(found.plugins.empty());
    EXPECT_EQ(found.problems.at(0).path, file);
    return found.problems.at(0).message;
  }

  TempFolder folder;
};

TEST_F(Discovery, FillsInTheDefaultsOfPackageJson) {
  const std::string main = folder.write("p/index.ts", "");
  const auto plugin = read("package.json", R"({"ora":{"id":"a.b","kind":"agent","main":"index.ts"}})");
  EXPECT_EQ((Words{plugin.version, plugin.display_name, plugin.agent->cli, plugin.agent->display_name}),
            (Words{"0.0.0", "a.b", "a.b", "a.b"}));
  EXPECT_FALSE(plugin.agent->description);
  EXPECT_EQ(plugin.command, (Words{"bun", main}));
}

TEST_F(Discovery, ExecutesAMainThatIsNoScriptAndGivesOtherKindsNoAgent) {
  const std::string main = folder.write("p/bin/plugin", "");
  const auto plugin = read("package.json", R"({"ora":{"id":"a","kind":"panel","main":"./bin/plugin","agent":{}}})");
  EXPECT_EQ(plugin.command, Words{main});
  EXPECT_EQ(plugin.kind, "panel");
  EXPECT_FALSE(plugin.agent);
}

TEST_F(Discovery, GivesAnAgentWithoutMainTheTunnel) {
  EXPECT_EQ(read("package.json", R"({"ora":{"id":"a","kind":"agent","agent":{"cli":"opencode"}}})").command,
            (Words{program("plugboard-tunnel"), "--", "opencode", "acp"}));
}

TEST_F(Discovery, ReadsPlugboardTomlAheadOfAnyOtherManifest) {
  folder.write("p/package.json", "broken");
  const auto plugin = read("plugboard.toml", R"(id = "t"
dialect = "ora-ipc"
command = ["python3", "main.py"]
cwd = "src"
env = { MODE = "fast" }
[timeouts]
start = 0.5
)");
  EXPECT_EQ(plugin.dialect->name, "ora-ipc");
  EXPECT_EQ(plugin.cwd, folder.path() / "p/src");
  EXPECT_EQ(plugin.environment.at("MODE"), "fast");
  EXPECT_EQ(plugin.timeouts.start, 500ms);
  EXPECT_FALSE(plugin.timeouts.call);
}

TEST_F(Discovery, ReadsFilesAsWindowsSavesThem) {
  EXPECT_EQ(read("package.json", "\xef\xbb\xbf{\r\n\t\"ora\": {\"id\": \"é\", \"kind\": \"agent\"}\r\n}\r\n").id, "é");
  EXPECT_EQ(read("plugboard.toml", "\xef\xbb\xbfid = 'ü'\r\ndialect = 'ora-ipc'\r\ncommand = ['x']\r\n").id, "ü");
}

TEST_F(Discovery, NamesThePlaceAndCauseOfAFaultInJson) {
  EXPECT_EQ(problem("package.json", "{\n  \"ora\": {\"id\": \"a\",}\n}"),
            R"(line 2, column 21: invalid JSON: expected a key in double quotes, found "}\n}")");
  EXPECT_EQ(problem("package.json", R"({"ora": {"id": 7}})"),
            R"(line 1, column 16: "ora.id" must be a string, but is 7)");
  EXPECT_CONTAINS(problem("package.json", R"({"ora": {"id": "a"}})"), R"("ora.main" is missing)");
  EXPECT_CONTAINS(problem("package.json", R"({"ora": {"id": "a", "main": "gone.ts"}})"), "no such file");
  EXPECT_CONTAINS(problem("package.json", std::string("\xff\xfe{\0}\0", 6)), "UTF-16");
  EXPECT_CONTAINS(problem("package.json", "{\"name\": \"caf\xe9\"}"), "column 14: invalid UTF-8");
  EXPECT_CONTAINS(problem("package.json", std::string(1024 * 1024 + 1, ' ')), "size limit");
}

TEST_F(Discovery, NamesThePlaceAndCauseOfAFaultInToml) {
  const std::string start = "id = 'a'\ndialect = 'ora-ipc'\n";
  EXPECT_EQ(problem("plugboard.toml", start + "comand = ['x']"),
            R"(line 3, column 1: unknown key "comand" (did you mean "command"?))");
  EXPECT_EQ(problem("plugboard.toml", start + "command = 'x y'"),
            R"(line 3, column 11: "command" must be an array, but is "x y")");
  EXPECT_CONTAINS(problem("plugboard.toml", start + "command = [x]"), "line 3, column 12: invalid TOML");
  EXPECT_CONTAINS(problem("plugboard.toml", "dialect = 'oraipc'"), R"(did you mean "ora-ipc")");
  EXPECT_CONTAINS(problem("plugboard.toml", start + "command = ['x']\ntimeouts.call = inf"), "number of seconds");
  EXPECT_CONTAINS(problem("plugboard.toml", repeated("a.", 40'000) + "a = 1"), "more than 4096 dots");
}

TEST_F(Discovery, TellsHowToWriteAPathOfWindows) {
  const std::string advice = R"(write each \ of a path twice)";
  EXPECT_CONTAINS(problem("package.json",
                          "{\n"
                          R"("ora": {"main": "D:\users\p.js"}})"),
                  advice);
  EXPECT_LACKS(problem("package.json", R"({"ora": {"main": "D:\\users\\p.js",}})"), advice);
  EXPECT_CONTAINS(problem("plugboard.toml",
                          "id = 'a'\n"
                          R"(command = ["C:\Program Files\p.exe"])"),
                  advice);
  EXPECT_LACKS(problem("plugboard.toml", R"(command = ['C:\Program Files\p.exe' x])"), advice);
}

TEST_F(Discovery, RefusesAnIdOrMainThatLeavesTheFolder) {
  folder.write("outside.ts", "");
  EXPECT_CONTAINS(problem("package.json", R"({"ora": {"id": "../a", "kind": "agent"}})"), "would leave");
  EXPECT_CONTAINS(problem("package.json", R"({"ora": {"id": "a", "main": "../outside.ts"}})"),
                  "outside the plugin's folder");
  EXPECT_CONTAINS(problem("package.json", R"({"ora": {"id": "a", "main": "/bin/sh"}})"), "outside the plugin's folder");
}

TEST_F(Discovery, GivesDenoTheFlagsOfThePluginsKind) {
  const std::string main = folder.write("p/main.js", "");
  const std::string start = "identifier = 'acme.tool'\nversion = '1.0.0-rc.1+5'\ndescription = 'D'\nunknown = 1\n";
  EXPECT_EQ(read("orax.toml", start + "kind = 'agent'").command,
            (Words{"deno", "run", "--no-prompt", "--allow-run", "--allow-read", "--allow-env", "--allow-net", main}));
  EXPECT_EQ(read("orax.toml", start + "kind = 'workbench'").command, (Words{"deno", "run", "--no-prompt", main}));
  folder.write("p/orax.toml", start + "kind = 'skill'");
  EXPECT_EQ(scan().dormant.size(), 1);
}

TEST_F(Discovery, HoldsOraxTomlToOrasRules) {
  const auto with = [](const std::string& identifier, const std::string& version, const std::string& rest) {
    return "kind = 'agent'\ndescription = 'D'\nidentifier = '" + identifier + "'\nversion = '" + version + "'\n" + rest;
  };
  EXPECT_CONTAINS(problem("orax.toml", with("a", "1.0.0", "")), "main.js");
  folder.write("p/main.js", "");
  for (const char* identifier : {"A", "a--b", "a.b.c", "a.", "-a"})
    EXPECT_CONTAINS(problem("orax.toml", with(identifier, "1.0.0", "")), "identifier");
  for (const char* version : {"1.0", "01.0.0", "1.0.0-01"})
    EXPECT_CONTAINS(problem("orax.toml", with("a", version, "")), "semantic version");
  for (const std::string key : {"title = ' x'", "license = 'é'", "homepage = 'http://a.test'", "resolver = 2",
                                "workbench.methods = ['a']", "targets = []"}) {
    EXPECT_CONTAINS(problem("orax.toml", with("a", "1.0.0", key)), key.substr(0, 5));
  }
  EXPECT_CONTAINS(problem("orax.toml", "name = 'old'"), "old spelling");
}

TEST_F(Discovery, KnowsTheDefaultCommandsOfExecutaJson) {
  const std::string plugin = (folder.path() / "p").string();
  const std::string script = folder.write("p/cli.js", "");
  folder.write("p/package.json", R"({"main": "gone.js", "bin": {"t": "./cli.js"}})");
  const auto command = [&](const std::string& members) {
    return read("executa.json", R"({"tool_id": "t", )" + members + "}").command;
  };
  EXPECT_EQ(command(R"("type": "python")"),
            (Words{"uv", "run", "--project", std::filesystem::canonical(plugin).string(), "t"}));
  EXPECT_EQ(command(R"("type": "node")"), (Words{"node", script}));
  EXPECT_EQ(command(R"("type": "go")"), (Words{"go", "run", "."}));
  EXPECT_EQ(command(R"("type": "binary")"), Words{(std::filesystem::path(plugin) / "bin" / "t").string()});
  EXPECT_EQ(command(R"("type": "go", "command": ["./run"])"), Words{"./run"});

  folder.write("a-disabled-twin/executa.json", R"({"tool_id": "t", "type": "go", "enabled": false})");
  EXPECT_EQ(read("executa.json", R"({"tool_id": "t", "type": "node"})").folder, plugin);
}

TEST_F(Discovery, SortsByIdAndLetsNoBadFolderHideAnother) {
  const auto agent = [](const std::string& id) { return R"({"ora":{"kind":"agent","id":")" + id + "\"}}"; };
  folder.write("1/package.json", agent("z"));
  folder.write("2/package.json", agent("a"));
  folder.write("3/package.json", agent("z"));
  folder.write("4/package.json", R"({"name": "not a plugin"})");
  folder.write("5/README", "");
  make_fifo(folder.path() / "5/package.json");

  const runtime::Scan found = scan();
  ASSERT_EQ(found.plugins.size(), 2);
  EXPECT_EQ(found.plugins[0].id, "a");
  EXPECT_EQ(found.plugins[1].folder, folder.path() / "1");
  ASSERT_EQ(found.problems.size(), 2);
  EXPECT_CONTAINS(found.problems[0].message, "duplicate id \"z\"");
  EXPECT_EQ(found.problems[1].message, "is not a regular file");
}

}  // namespace
}  // namespace plugboard::test
