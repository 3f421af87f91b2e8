#include "plugboard/runtime/discovery.hpp"
#include "support/served.hpp"

// Plugins start as they are published, and a start that is slow or fails says why.
namespace plugboard::test {
namespace {

class Starting : public Served {
 protected:
  // A stand-in for a launcher, ahead of any real one.
  void add_launcher(const std::string& name, const std::string& script) const {
    data.write_program("path/" + name, "#!/bin/sh\n" + script + "\n");
  }
  [[nodiscard]] process::Environment environment() const {
    return {{"ORA_DATA_DIR", data.path().string()},
            {"MOCK", program("plugboard-mock")},
            {"PATH", (data.path() / "path").string() + ":/usr/bin:/bin"}};
  }
  Finished plugboard(Words arguments) const {
    arguments.insert(arguments.begin(), program("plugboard"));
    return run(arguments, "", environment());
  }
  [[nodiscard]] dialects::Manifest read(const std::string& name) const {
    return dialects::read_manifest(plugins / name).value();
  }
  void install_ora(const std::string& path, const std::string& identifier, const std::string& version) const {
    const std::string folder = "plugins/installed/" + path;
    data.write(folder + "/main.js", "");
    data.write(folder + "/orax.toml", "kind = 'workbench'\ndescription = 'D'\nidentifier = '" + identifier +
                                          "'\nversion = '" + version + "'\n");
  }

  std::filesystem::path plugins = data.path() / "plugins";
};

TEST_F(Starting, PythonRunsTheFirstScriptOfTheFileWithOrWithoutAManifest) {
  const std::string project = "\xef\xbb\xbf[project.scripts]\r\nzebra = 'a:main'\r\ntool-id = 'b:main'\r\n";
  data.write("elsewhere/pyproject.toml", project);
  data.write("plugins/declared/pyproject.toml", project);
  data.write("plugins/declared/executa.json", R"({"tool_id": "tool-id", "type": "python", "command": []})");
  std::filesystem::create_directory_symlink("../elsewhere", plugins / "linked");
  add_launcher("uv", R"([ "$*" = "run --project $(pwd -P) zebra" ] && exec "$MOCK" executa)");
  for (const std::string id : {"zebra", "tool-id"})
    EXPECT_CONTAINS(plugboard({"call", id, "echo", R"({"text":"hi"})"}).out, R"("success":true)") << id;
}

TEST_F(Starting, NodeTakesItsScriptAndItsIdInTheLaunchersOrder) {
  for (const std::string name : {"a.js", "b.js", "c.js"}) data.write("plugins/p/" + name, "");
  const std::tuple<std::string, std::string, std::string> cases[] = {
      {R"({"name": "n", "bin": {"z": "a.js", "y": "b.js"}, "main": "c.js"})", "z", "a.js"},
      {R"({"executa": {"tool_id": "y"}, "bin": {"z": "a.js", "y": "b.js"}})", "y", "b.js"},
      {R"({"executa": {"tool_id": "x"}, "bin": {"z": 1, "y": "b.js"}, "main": "c.js"})", "x", "b.js"},
      {R"({"name": "n", "bin": "./a.js", "main": "c.js"})", "n", "a.js"},
      {R"({"name": "@scope/n", "main": "c.js", "module": "a.js"})", "n", "c.js"},
      {"\xef\xbb\xbf{\r\n\"name\": \"n\", \"main\": \"\", \"module\": \"a.js\"}\r\n", "n", "a.js"}};
  for (const auto& [package, id, script] : cases) {
    data.write("plugins/p/package.json", package);
    EXPECT_EQ(read("p").id, id) << package;
    EXPECT_EQ(read("p").command, (Words{"node", (plugins / "p" / script).string()})) << package;
  }
}

TEST_F(Starting, ABinaryIsFoundByItsFoldersName) {
  data.write_program("plugins/packed/bin/packed", "#!/bin/sh\nexec \"$MOCK\" executa\n");
  EXPECT_EQ(plugboard({"call", "packed"}).status, 0);
  for (const std::string spelling : {"packed/", "packed/.", "packed/bin/.."}) EXPECT_EQ(read(spelling).id, "packed");
}

TEST_F(Starting, ABrokenBareFolderIsDormantAndNeverDisplacesAManifest) {
  data.write("plugins/a/pyproject.toml", "[project]\nname = 'library'\n");
  data.write("plugins/b/pyproject.toml", "[project");
  data.write("plugins/c/go.mod", "module c\n");
  data.write("plugins/d/package.json", R"({"name": "d", "main": "dist/index.js"})");
  data.write("plugins/e/pyproject.toml", "project.scripts.taken = 'e:main'\n");
  data.write("plugins/f/package.json", R"({"name": "only-tools"})");
  data.add_mock("taken");
  const Finished scanned = plugboard({"scan", "--json"});
  EXPECT_EQ(scanned.status, 0);
  const Words reasons{"[project.scripts]", "invalid TOML", "needs an executa.json", "build", "duplicate id"};
  for (std::size_t i = 0; i < reasons.size(); ++i)
    EXPECT_CONTAINS(text_at(scanned.out, "dormant." + std::to_string(i) + ".reason"), reasons[i]);
  EXPECT_EQ(at(scanned.out, "dormant.5"), "");
  EXPECT_EQ(at(scanned.out, "plugins.1"), "");
  EXPECT_EQ(text_at(scanned.out, "plugins.0.kind"), "workbench");
  EXPECT_CONTAINS(plugboard({"call", "c"}).err, "needs an executa.json");
}

TEST_F(Starting, ADisabledPluginRunsOnlyWhenItIsNamed) {
  const std::string command = R"("command": ["plugboard-mock", "executa"])";
  data.write("plugins/a-unbuilt/executa.json", R"({"tool_id": "t", "type": "node", "enabled": false})");
  data.write("plugins/off/executa.json", R"({"tool_id": "t", "type": "any", "enabled": false, )" + command + "}");
  const std::string scanned = get("/scan").body;
  EXPECT_EQ(at(scanned, "plugins"), "[]");
  EXPECT_EQ(at(scanned, "problems"), "[]");
  EXPECT_CONTAINS(text_at(scanned, "dormant.1.reason"), "enabled");
  EXPECT_EQ(call(start("t"), "echo").status, 200);
  EXPECT_EQ(plugboard({"call", (plugins / "off").string()}).status, 0);
  EXPECT_CONTAINS(plugboard({"call", (plugins / "a-unbuilt").string()}).err, "package.json: is missing");

  data.write("plugins/on/executa.json", R"({"tool_id": "t", "type": "go", "command": ["false"]})");
  EXPECT_CONTAINS(plugboard({"call", "t"}).err, "exited with status 1");
}

TEST_F(Starting, ACommandThatInstallsOrCompilesGetsTheTimeForIt) {
  for (const Words& command : {Words{"/opt/uv", "--quiet", "run", "x"}, Words{"npx", "-y", "x"}, Words{"uvx", "x"},
                               Words{"sh", "-c", "cd src && go run ."}}) {
    data.add("p", "acp", command);
    EXPECT_EQ(read("p").timeouts.start, 120s) << command.front();
  }
  data.add("p", "acp", {"go", "version"});
  EXPECT_FALSE(read("p").timeouts.start);
  data.add("p", "acp", {"uvx", "x"}, "timeouts.start = 3");
  EXPECT_EQ(read("p").timeouts.start, 3s);
}

TEST_F(Starting, ASlowFirstStartIsAnnouncedAndStillEndsInVersion2) {
  const std::filesystem::path gate = data.path() / "plugins/p/gate";
  data.write("plugins/p/executa.json", R"({"tool_id": "p", "type": "go", "plugboard": {"initialize_timeout": 0.01}})");
  make_fifo(gate);
  add_launcher("go", R"(echo downloading >&2; cat gate; exec "$MOCK" executa)");
  Program caller({program("plugboard"), "call", "p", "recall", R"({"key":"k"})", "--call-timeout=60"}, environment());
  caller.wait_for_error_output("waiting up to 120 s (start-timeout), as go may be compiling");
  data.write("plugins/p/gate", "");
  EXPECT_EQ(caller.wait().code, 0);
  // Storage is served only in version 2.
  EXPECT_EQ(at(caller.out, "data.exists"), "false");
}

TEST_F(Starting, TheLogTellsOfASlowStartAndTheUsersOptionEndsIt) {
  add_launcher("npx", "echo fetching >&2; exec sleep 600");
  data.add("p", "acp", {"npx", "agent"});
  const Finished impatient = plugboard({"call", "p", "m", "--start-timeout=0.05"});
  EXPECT_CONTAINS(impatient.err, "within 0.05 s (start-timeout)");
  serve({"--log-format=json", "--log-level", "info"}, environment());
  const HttpClient waiting = begin_post("", R"({"id":"p"})");
  server->wait_for_error_output(R"("event":"waiting")");
}

TEST_F(Starting, AVersion1PluginThatIgnoresInitializeIsNotHeldUp) {
  data.add_mock("p", R"({"on": [{"method": "initialize", "do": "hang"}]})", {}, "executa",
                "timeouts.start = 600\nexecuta.initialize_timeout = 0.01");
  EXPECT_EQ(plugboard({"call", "p", "echo"}).status, 0);
  serve({"--max-calls=1"});
  EXPECT_EQ(call(start("p"), "echo").status, 200);
}

TEST_F(Starting, AFailedStartNamesItsCause) {
  data.write_program("plugins/p/lost", "#!/usr/bin/env python0\n");
  data.write_program("plugins/p/crlf", "#!/usr/bin/env sh\r\nexit\r\n");
  data.write_program("plugins/p/main.py", "#!/bin/sh\n");
  add_launcher("node", "exit 1");
  const std::pair<Words, std::string> cases[] = {{{"./lost"}, "no python0 is on PATH"},
                                                 {{"./crlf"}, "CR LF"},
                                                 {{"main.py"}, "write ./main.py"},
                                                 {{"node", "dist/index.js"}, "build the plugin first"},
                                                 {{"build/plugin"}, "build the plugin first"}};
  for (const auto& [command, cause] : cases) {
    data.add("p", "executa", command);
    EXPECT_CONTAINS(plugboard({"call", "p"}).err, cause);
  }
  data.write("plugins/q/pyproject.toml", "project.scripts.q = 'q:main'");
  EXPECT_CONTAINS(run({program("plugboard"), "call", (plugins / "q").string()}, "", {{"PATH", "/nowhere"}}).err,
                  "install uv");
}

TEST_F(Starting, APackageThatIsNotBuiltSaysSo) {
  data.write("plugins/ora/orax.toml", "identifier = 'a'\nkind = 'agent'\nversion = '1.0.0'\ndescription = 'D'\n");
  data.write("plugins/ora-ipc/package.json", R"({"ora": {"id": "b", "main": "./dist/index.js"}})");
  data.write("plugins/executa/executa.json", R"({"tool_id": "c", "type": "node"})");
  data.write("plugins/executa/package.json", R"({"bin": "lib/cli.js", "scripts": {"build": "tsc"}})");
  for (const std::string name : {"ora", "ora-ipc", "executa"}) {
    EXPECT_THROW(std::ignore = read(name), dialects::NotBuiltError) << name;
    EXPECT_CONTAINS(plugboard({"call", (plugins / name).string()}).err, "build the package first");
  }
}

TEST_F(Starting, AMistypedKindIsNotBlamedOnTheScript) {
  data.write("plugins/a/orax.toml", "identifier = 'a'\nkind = 'Agent'\nversion = '1.0.0'\ndescription = 'D'\n");
  data.write("plugins/b/package.json", R"({"ora": {"id": "b", "kind": "Agent", "agent": {"cli": "x"}}})");
  const runtime::Scan found = runtime::scan_plugins(plugins);
  ASSERT_EQ(found.problems.size(), 2);
  for (const auto& [path, message] : found.problems) {
    for (const std::string part : {"kind", "\"Agent\"", "agent", "workbench"}) EXPECT_CONTAINS(message, part);
    EXPECT_LACKS(message, "main");
  }
}

TEST_F(Starting, ALauncherThatWaitsForAnAnswerIsQuoted) {
  for (const std::string stream : {"1", "2"}) {
    add_launcher("npx", "printf 'Install it now? [y/N] ' >&" + stream + "; exec sleep 600");
    data.add("p", "acp", {"npx", "agent"});
    Program caller({program("plugboard"), "prompt", "p", "Hello"}, environment());
    caller.wait_for_error_output("Install it now? [y/N]");
    EXPECT_CONTAINS(caller.err, "seems to wait for an answer");
    EXPECT_CONTAINS(plugboard({"call", "p", "m", "--start-timeout=2"}).err, "Install it now? [y/N]");
  }
}

TEST_F(Starting, OnlyTheHighestInstalledVersionOfAnOraPluginCounts) {
  for (const std::string version :
       {"1.9.0", "1.10.0-2", "1.10.0-alpha", "1.10.0-rc.2", "1.10.0-rc.10", "1.10.0", "10.0.0+1"}) {
    install_ora("official/panel/" + version, "panel", version);
    install_ora("official/panel/latest", "panel", "99.0.0");
    const runtime::Scan found = runtime::scan_plugins(plugins);
    ASSERT_EQ(found.plugins.size(), 1);
    EXPECT_EQ(found.plugins[0].id + " " + found.plugins[0].version, "official/panel " + version);
  }
  install_ora("official/panel/11.0.0", "panel", "10.0.0");
  install_ora("official/other/1.0.0", "panel", "1.0.0");
  const runtime::Scan found = runtime::scan_plugins(plugins);
  EXPECT_TRUE(found.plugins.empty());
  EXPECT_CONTAINS(found.problems.at(0).message, R"("identifier" is "panel", but it is installed as "other")");
  EXPECT_CONTAINS(found.problems.at(1).message, R"("version" is "10.0.0", but it is installed as "11.0.0")");
}

TEST_F(Starting, AnInstalledOraPluginGoesByItsIdOrByAnIdentifierThatIsUnique) {
  add_launcher("deno", R"(exec "$MOCK" ora)");
  data.write("plugins/installed/official/helper/1.0.0/main.js", "");
  data.write("plugins/installed/official/helper/1.0.0/orax.toml",
             "identifier = 'helper'\nkind = 'agent'\nversion = '1.0.0'\ndescription = 'D'\n");
  serve({}, environment());
  EXPECT_EQ(text_at(try_start("helper").body, "pluginId"), "official/helper");
  EXPECT_TRUE(std::filesystem::is_directory(data.path() / "plugin-data/official/helper"));
  install_ora("other/helper/1.0.0", "helper", "1.0.0");
  EXPECT_EQ(summary(try_start("helper")), "400 ambiguous_plugin not_started");
  EXPECT_EQ(reload("official/helper").status, 200);
  EXPECT_EQ(plugboard({"call", "official/helper", "echo", "[1]"}).out, "[1]\n");

  data.add_mock("other");
  EXPECT_CONTAINS(text_at(get("/scan").body, "problems.0.message"), "would share a data folder");
}

}  // namespace
}  // namespace plugboard::test
