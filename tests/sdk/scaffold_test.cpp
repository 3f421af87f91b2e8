#include <boost/algorithm/string/replace.hpp>

#include "support/checker.hpp"

namespace plugboard::test {
namespace {

namespace fs = std::filesystem;

class NewPlugin : public Checker {
 protected:
  Finished plugboard(Words arguments) {
    arguments.insert(arguments.begin(), {"env", "-C", data.path().string(), program("plugboard")});
    return run(arguments, "", bun);
  }

  process::Environment bun{{"ORA_BUN_PATH", typescript_runtime()}};
};

TEST_F(NewPlugin, InCppBuildsPassesItsCheckAndIsHosted) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "a project of its own is not built with the sanitizers that these libraries need";
#endif
  ASSERT_EQ(plugboard({"new", "webcodex", "greeter"}).status, 0);
  const Finished built =
      run({"sh", "-ec",
           R"(cd "$0/greeter"; cmake -G Ninja -B build; cmake --build build; ctest --test-dir build --no-tests=error)",
           data.path().string()});
  ASSERT_EQ(built.status, 0) << built.out << built.err;
  EXPECT_CONTAINS(plugboard({"call", "./greeter", "greet", R"({"who":"you"})"}).out, "Hello, you");
}

TEST_F(NewPlugin, InTypeScriptAndForAcpWorksAtOnce) {
  plugboard({"new", "ora-ipc", "scripted", "--typescript"});
  EXPECT_CONTAINS(plugboard({"call", "./scripted", "greet", R"({"who":"you"})"}).out, "Hello, you");
  const std::string scripted = (data.path() / "scripted").string();
  const Finished checked = check({"--calls", scripted + "/calls.json", "--fail-on", "should,untested", scripted}, bun);
  EXPECT_EQ(checked.status, 0) << checked.out;
  plugboard({"new", "acp", "agent"});
  EXPECT_EQ(plugboard({"prompt", "./agent", "hi"}).out, "You said: hi\n");
  EXPECT_CONTAINS(check({"--exercise", (data.path() / "agent").string()}).out, " 0 failed, 0 warned");
}

TEST_F(NewPlugin, InPythonNamesATypeThatDoesNotExist) {
  const std::string folder = (data.path() / "typo").string();
  ASSERT_EQ(run({program("plugboard"), "new", "mcp", folder, "--python"}).status, 0);
  data.write("typo/plugin.py", boost::replace_first_copy(read_file(folder + "/plugin.py"), R"("string")", R"("text")"));
  EXPECT_CONTAINS(run({program("plugboard"), "call", folder}).err, "who: 'text' is not one of string, integer");
}

TEST_F(NewPlugin, RefusesABadNameAndAFolderInUse) {
  data.write("taken/notes.txt", "mine");
  EXPECT_CONTAINS(plugboard({"new", "executa", "taken"}).err, "exists already");
  EXPECT_CONTAINS(plugboard({"new", "executa", "My \"Plugin\""}).err, "name must be");
  EXPECT_CONTAINS(plugboard({"new", "ora", "x", "--typescript"}).err, "--typescript is only for ");
  EXPECT_CONTAINS(plugboard({"new", "acp", "x", "--python"}).err, "--python is only for ");
  EXPECT_CONTAINS(plugboard({"new", "executa", "x", "--python", "--typescript"}).err, "excludes");
  EXPECT_FALSE(fs::exists(data.path() / "x"));
}

// The parameter is "DIALECT-LANGUAGE".
class NewToolPlugin : public Checker, public ::testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    const Finished made = run({program("plugboard"), "new", dialect, folder, is_python ? "--python" : "--typescript"});
    ASSERT_EQ(made.status, 0) << made.err;
  }

  void edit(const std::string& before, const std::string& after) const {
    const std::string file = std::string("my-tool.v2/") + (is_python ? "plugin.py" : "src/index.ts");
    const std::string text = read_file(data.path() / file);
    EXPECT_CONTAINS(text, before);
    data.write(file, boost::replace_first_copy(text, before, after));
  }

  Finished greet(const std::string& arguments, const Words& more = {}) const {
    return run(
        concat({program("plugboard"), "call", "--data-dir", data.path().string(), folder, "greet", arguments}, more));
  }

  std::string dialect = GetParam().substr(0, GetParam().find('-'));
  bool is_python = GetParam().ends_with("python");
  std::string folder = (data.path() / "my-tool.v2").string();
};

INSTANTIATE_TEST_SUITE_P(, NewToolPlugin,
                         ::testing::Values("executa-python", "executa-typescript", "webcodex-python",
                                           "webcodex-typescript", "mcp-python", "mcp-typescript"),
                         param_as_name);

TEST_P(NewToolPlugin, PassesItsOwnTestAsWritten) {
  const process::Environment path{{"PATH", program("") + ":" + *process::variable("PATH")}};
  const Finished tested =
      run({"sh", "-c", is_python ? R"(cd "$0"; python3 -m unittest)" : R"(cd "$0"; npm test)", folder}, "", path);
  EXPECT_EQ(tested.status, 0) << tested.out << tested.err;
  EXPECT_CONTAINS(tested.out, " 0 failed, 0 warned, 0 noted, 0 blocked");
  EXPECT_LACKS(tested.out, "Left untested");
  EXPECT_LACKS(tested.out, "ALSO");
}

TEST_P(NewToolPlugin, ChecksArgumentsAndReportsFailures) {
  EXPECT_CONTAINS(greet(R"({"who": "Zoë\u009b"})").out, "Hello, Zoë");
  const Finished failed = greet(R"({"who": " "})");
  EXPECT_EQ(failed.status, 1);
  EXPECT_CONTAINS(failed.out, "there is nobody to greet");
  if (dialect != "executa") return;  // The other hosts do not pass these on.
  EXPECT_CONTAINS(greet(R"({"who": 1})").err, "who must be of the type string");
  EXPECT_CONTAINS(greet(R"({"who": null})").err, "who is required");
}

TEST_P(NewToolPlugin, SurvivesAToolThatPrintsAndThrows) {
  if (is_python) {
    edit("    if not who", "    print('noise')\n    assert who != 'crash', 'the reason'\n    if not who");
  } else {
    edit("if (who.trim", "console.log('noise');\nif (who === 'crash') throw new Error('the reason');\nif (who.trim");
  }
  const Finished printed = greet(R"({"who": "you"})", {"--trace"});
  EXPECT_EQ(printed.status, 0);
  EXPECT_CONTAINS(printed.err, "stderr  | noise");
  const std::string thrown = greet(R"({"who": "crash"})", {"--trace"}).err;
  EXPECT_CONTAINS(thrown, R"(-32603)");
  EXPECT_CONTAINS(thrown, "the reason");
}

TEST_P(NewToolPlugin, AMistakeInAToolIsShownWithItsPlace) {
  edit("{who}", "{woh}");
  const Finished checked = check({"--exercise", "--fail-on", "should", folder});
  EXPECT_EQ(checked.status, 1);
  ASSERT_EQ(rules_with("fail").size(), 1) << checked.out;
  EXPECT_CONTAINS(checked.out, "cause:    the tool throws");
  EXPECT_CONTAINS(checked.out, "woh");
  EXPECT_CONTAINS(checked.out, is_python ? "plugin.py\", line 11" : "src/index.ts:13");
}

TEST_P(NewToolPlugin, ASyntaxErrorIsShownWithItsPlace) {
  edit("Greets people\",", "Greets people\" oops,");
  const Finished checked = check({folder});
  EXPECT_EQ(checked.status, 1);
  EXPECT_CONTAINS(checked.out, "cause:    an exception ends the process");
  EXPECT_CONTAINS(checked.out, "fix:      mend what the traceback points at");
  EXPECT_CONTAINS(checked.out, is_python ? "plugin.py\", line " : "src/index.ts:");
}

TEST_P(NewToolPlugin, AResultThatIsNoObjectIsNamed) {
  edit("return {", is_python ? "_ = {" : "void {");
  EXPECT_CONTAINS(greet(R"({"who": "you"})", {"--trace"}).err, "greet must return a");
}

TEST_P(NewToolPlugin, GetsACredentialFromItsHostOrItsEnvironment) {
  if (is_python) {
    edit("credentials=[]", R"(credentials=["PHRASE"])");
    edit("{who}", "{len(call.credentials['PHRASE'])}");
  } else {
    edit("credentials: []", R"(credentials: ["PHRASE"])");
    edit("{ who })", "{ who }, { credentials })");
    edit("{who}", "{credentials.PHRASE.length}");
  }
  const Words call{program("plugboard"), "call", "--data-dir", data.path().string(), folder, "greet",
                   R"({"who": "you"})"};
  EXPECT_CONTAINS(run(call, "", {{"PHRASE", "four"}}).out, "Hello, 4");
  if (dialect != "executa") return;
  EXPECT_CONTAINS(greet(R"({"who": "you"})", {"--credential", "PHRASE=seventy"}).out, "Hello, 7");
}

TEST_P(NewToolPlugin, TakesEveryTypeOfParameter) {
  if (is_python) {
    edit(R"("Their name"))", R"("Their name"), Parameter("ids", "array", "Ids", items="integer"),
        *(Parameter(kind, kind, "Any", required=False) for kind in ("number", "boolean", "object")))");
    edit(R"({who}"})", R"({who}", "given": dict(call.arguments)})");
  } else {
    edit(R"("Their name" },)", R"("Their name" }, ids: { type: "array", description: "Ids", items: "integer" },
        ...Object.fromEntries(["number", "boolean", "object"].map((type) => [type, { type, description: "Any", required: false }])),)");
    edit("{ who }) {", "{ who, ...given }) {");
    edit("${who}`", "${who}`, given");
  }
  EXPECT_CONTAINS(greet(R"({"who": "you", "ids": [1, 2], "number": 0.5})").out, R"("ids":[1,2],"number":0.5)");
  EXPECT_NE(greet(R"({"who": "you", "ids": [true]})").status, 0);
  const Finished checked = check({"--exercise", "--fail-on", "should", folder});
  EXPECT_EQ(checked.status, 0) << checked.out;
}

class NewTypeScriptPlugin : public NewToolPlugin {};
INSTANTIATE_TEST_SUITE_P(, NewTypeScriptPlugin, ::testing::Values("executa-typescript"), param_as_name);

TEST_P(NewTypeScriptPlugin, RunsWithAnnotationsOrSaysWhatItLacks) {
  edit("const greet =", "const unused: number = 1;\nconst greet =");
  const bool node_runs_typescript =
      run({"node", "-e", "process.exit(process.features.typescript ? 0 : 1)"}).status == 0;
  if (!node_runs_typescript) {
    EXPECT_CONTAINS(check({folder}).out, "which npm install brings");
    fs::create_directory_symlink(tool("node_modules"), folder + "/node_modules");
  }
  EXPECT_CONTAINS(greet(R"({"who": "you"})").out, "Hello, you");
}

class NewWebCodexPlugin : public NewToolPlugin {};
INSTANTIATE_TEST_SUITE_P(, NewWebCodexPlugin, ::testing::Values("webcodex-python", "webcodex-typescript"),
                         param_as_name);

TEST_P(NewWebCodexPlugin, HasAnEntryForTheRunnerThatWorks) {
  EXPECT_CONTAINS(run({program("plugboard"), "call", "--data-dir", data.path().string(), "--runner-toml",
                       folder + "/runner.toml", "my-tool.v2", "greet", R"({"who": "you"})"})
                      .out,
                  "Hello, you");
}

}  // namespace
}  // namespace plugboard::test
