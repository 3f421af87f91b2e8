#include <boost/algorithm/string/replace.hpp>

#include "support/checker.hpp"

namespace plugboard::test {
namespace {

// The server tells how it was started: its arguments, the variable A and its folder, with | between them.
class McpConfig : public Checker {
 protected:
  // In `text`, SERVER is that server's program.
  std::string write_config(const std::string& file, const std::string& text) {
    const std::string server =
        data.write_program("server", "#!/bin/sh\necho \"started: $*|${A-unset}|$PWD.\" >&2\nexec '" +
                                         program("plugboard-mock") + "' mcp\n");
    return data.write(file, boost::replace_all_copy(text, "SERVER", server));
  }

  Finished plugboard(const std::string& subcommand, const std::string& config, Words more,
                     process::Environment variables = {}) {
    more.insert(more.begin(), {program("plugboard"), subcommand, "--data-dir", (data.path() / "data").string(),
                               "--mcp-config", config});
    const std::string home = (data.path() / "home").string();
    variables.insert({{"V", "value"}, {"HOME", home}, {"USERPROFILE", home}});
    return run(more, "", variables);
  }

  std::string started(const std::string& config, const std::string& name = "s",
                      const process::Environment& variables = {}) {
    const Finished finished = plugboard("call", config, {"--trace", name}, variables);
    const std::string label = "started: ";
    if (finished.status != 0 || !contains(finished.err, label)) return finished.err;
    const std::string rest = finished.err.substr(finished.err.find(label) + label.size());
    const std::string line = rest.substr(0, rest.find(".\n"));
    return boost::replace_all_copy(line, data.path().string(), "~");
  }

  std::string started_from(const std::string& file, const std::string& text) {
    return started(write_config(file, text));
  }
};

TEST_F(McpConfig, ReadsEachClientsSpelling) {
  EXPECT_EQ(started_from("a/.mcp.json", R"({"mcpServers": {"s": {"type": "stdio", "command": "SERVER",
                          "args": ["${V}", "${UNSET:-usual}", "${UNSET}", "$V"], "env": {"A": "${V:-no}"}}}})"),
            "value usual ${UNSET} $V|value|~/a");
  EXPECT_EQ(
      started_from(
          "b/.cursor/mcp.json",
          R"({"mcpServers": {"s": {"command": "SERVER", "args": ["${env:V}", "${userHome}", "${workspaceFolder}"]}}})"),
      "value ~/home ~/b|unset|~/b");
  data.write("c/inner/file", "");
  EXPECT_EQ(started_from("c/.gemini/settings.json", R"({"mcp": {"allowed": ["s"]},
                          "mcpServers": {"s": {"command": "SERVER", "args": ["$V/${V}", "$"], "cwd": "inner", "timeout": 5000, "trust": true}}})"),
            "value/value $|unset|~/c/inner");
  data.write("d/.env", "\xef\xbb\xbf# Keys\r\nexport A = \"from file\"\r\n");
  EXPECT_EQ(started_from("d/.vscode/mcp.json",
                         "\xef\xbb\xbf// Ours\r\n"
                         R"({"inputs": [{"id": "port", "default": "80"}], "servers": {"s": {"command": "SERVER",
                          "args": ["${input:port}", "${workspaceFolderBasename}"], "envFile": "${workspaceFolder}/.env",},},})"),
            "80 d|from file|~/d");
  EXPECT_EQ(started_from("e/.codex/config.toml",
                         "model = 'm'\n[mcp_servers.s]\ncommand = 'SERVER'\nargs = ['${V}']\nenv = {A = '$V'}\n"),
            "${V}|$V|~/e");
  data.write("f/key", "secret\n");
  EXPECT_EQ(started_from("f/opencode.json",
                         R"({"mcp": {"s": {"type": "local", "command": ["SERVER", "{env:V}{env:UNSET}", "${V}"],
                          "environment": {"A": "{file:key}"}, "enabled": true}}})"),
            "value ${V}|secret|~/f");
}

TEST_F(McpConfig, RunsAUsersOwnServersHereAndAProjectsThere) {
  data.write("project/file", "");
  const std::string config = write_config(
      "home/.claude.json", R"({"history": ")" + std::string(2'000'000, 'x') + R"(",
      "mcpServers": {"s": {"command": "SERVER"}},
      "projects": {")" + (data.path() / "project").string() +
                               R"(": {"mcpServers": {"p": {"command": "SERVER"}, "s": {"command": "other"}}}}})");
  EXPECT_EQ(started(config), "|unset|" + std::filesystem::current_path().string());
  EXPECT_EQ(started(config, "p"), "|unset|~/project");
}

TEST_F(McpConfig, ReadsARegistryEntryAndABundle) {
  const std::string entry =
      write_config("server.json", R"({"name": "io.example/s", "packages": [{"registryType": "npm", "identifier": "pkg",
      "version": "1.2.3", "runtimeHint": "SERVER", "transport": {"type": "stdio"}, "environmentVariables": [{"name": "A", "default": "a"}],
      "packageArguments": [{"type": "named", "name": "--port", "value": "{port}", "variables": {"port": {"default": "80"}}},
                           {"type": "named", "name": "--optional"}]}]})");
  EXPECT_EQ(started(entry, "io.example/s"), "pkg@1.2.3 --port 80|a|~");
  const std::string bundle =
      write_config("b/manifest.json", R"({"name": "s", "server": {"mcp_config": {"command": "SERVER",
      "args": ["${__dirname}${/}main", "${user_config.folders}"], "env": {"A": "${user_config.key}"}}},
      "user_config": {"folders": {"multiple": true, "default": ["${HOME}", "b"]}, "key": {"required": true}}})");
  EXPECT_CONTAINS(started(bundle), "set PLUGBOARD_INPUT_KEY");
  EXPECT_EQ(started(bundle, "s", {{"PLUGBOARD_INPUT_KEY", "k"}}), "~/b/main ~/home b|k|~/b");
}

TEST_F(McpConfig, RunsTheLastEntryOfANameAsClientsDo) {
  EXPECT_EQ(started_from("mcp.json",
                         R"({"mcpServers": {"s": {"command": "other"}, "s": {"command": "SERVER", "args": ["2"]}}})"),
            "2|unset|~");
}

TEST_F(McpConfig, ReadsAQuotedValueOfSeveralLines) {
  const std::string text = R"({"servers": {"s": {"command": "SERVER", "envFile": ".env"}}})";
  data.write(".env", "B=\"one\r\ntwo\"\r\nA=after\r\n");
  EXPECT_EQ(started_from("mcp.json", text), "|after|~");
  data.write(".env", "A=1\nB='one\n");
  EXPECT_CONTAINS(started_from("mcp.json", text), "line 2, column 3: a quote is never closed");
}

TEST_F(McpConfig, NamesTheUsualMistakes) {
  const std::string config =
      write_config("mcp.json", R"({"mcpServers": {"other": {"args": []}, "spaced": {"command": "node ./a.js"},
      "some": {"command": "SERVER", "excludeTools": ["echo"]}}})");
  EXPECT_CONTAINS(started(config, "spaced"), R"(put all that follows the program in "args")");
  EXPECT_CONTAINS(started(config, "same"), "or in " + config + R"( (did you mean "some"?))");
  EXPECT_CONTAINS(plugboard("call", config, {"some", "echo"}).err, "disabled tools leaves that name out");
  EXPECT_CONTAINS(check({config}).err, "put --mcp-config before it");
}

TEST_F(McpConfig, AFileWithNothingToCheckIsNotConformant) {
  EXPECT_EQ(check({"--mcp-config", write_config("mcp.json", R"({"servers": {"far": {"url": "https://example.org"}}})")})
                .status,
            2);
  EXPECT_EQ(at(report, "conformant"), "false");
}

TEST_F(McpConfig, CallSaysThatAResultWentUnchecked) {
  const std::string script =
      data.write("odd.jsonc", R"({"tools": [{"name": "odd", "reply": {}, "outputSchema": {"$schema": "urn:none"}}]})");
  const Finished called =
      plugboard("call",
                write_config("mcp.json", R"({"servers": {"s": {"command": "plugboard-mock", "args": ["mcp", ")" +
                                             script + R"("]}}})"),
                {"s", "odd"});
  EXPECT_EQ(called.status, 0);
  EXPECT_CONTAINS(called.err, "structuredContent went unchecked");
}

const std::string kMixed = R"({"mcpServers": {
  "good": {"command": "plugboard-mock", "args": ["mcp"]},
  "bad": {"command": "plugboard-mock", "args": ["mcp", "--fault", "no-ping"]},
  "far": {"type": "http", "url": "https://example.org/mcp"},
  "off": {"command": "plugboard-mock", "args": ["mcp"], "disabled": true}}})";

TEST_F(McpConfig, SaysWhatItLeavesOut) {
  const Finished scanned = plugboard("scan", write_config("mcp.json", kMixed), {});
  EXPECT_EQ(scanned.status, 0);
  EXPECT_CONTAINS(scanned.out, "good");
  EXPECT_CONTAINS(scanned.err, R"("far" in )" + data.path().string() + "/mcp.json is left out: it is a remote server");
  EXPECT_CONTAINS(scanned.err, "it is disabled");
  EXPECT_EQ(plugboard("call", (data.path() / "mcp.json").string(), {"off"}).status, 0);

  const Finished broken =
      plugboard("scan", write_config("b.json", R"({"mcpServers": {"a": {"args": []}, "b": {"command": "x"}}})"), {});
  EXPECT_CONTAINS(broken.err, R"(line 1, column 22: "mcpServers.a.command" is missing)");
  EXPECT_CONTAINS(broken.out, "\nb ");
  EXPECT_CONTAINS(plugboard("scan", write_config("c.json", R"({"theme": "dark"})"), {}).err, "lists no MCP servers");
  EXPECT_CONTAINS(plugboard("scan", write_config("d.mcpb", "PK\3\4"), {}).err, "unpack the bundle");
}

TEST_F(McpConfig, TheCheckerTakesOneServerOrEndsWithATableOfAll) {
  const std::string config = write_config("mcp.json", kMixed);
  const Finished all =
      check({"--mcp-config", config, "--only", "ping/empty-result", "--junit", (data.path() / "junit.xml").string()});
  EXPECT_EQ(all.status, 1);
  EXPECT_TRUE(
      all.out.ends_with("SERVER  VERDICT         REVISION    FAILED  WARNED  WHY\n"
                        "good    conformant      2026-07-28       0       0\n"
                        "bad     not conformant  2025-11-25       1       0  ping/empty-result\n"
                        "far     skipped                                     it is a remote server, and Plugboard "
                        "starts only those on stdio\n"
                        "off     skipped                                     it is disabled\n"))
      << all.out;
  EXPECT_CONTAINS(all.out, "--mcp-config '" + config + "' bad\n");
  EXPECT_EQ(at(report, "servers.1.report.conformant"), "false");
  EXPECT_CONTAINS(read_file(data.path() / "junit.xml"), R"(<testsuites tests="4" failures="1" errors="0" skipped="3")");

  EXPECT_EQ(check({"--mcp-config", config, "good", "--only", "start/*"}).status, 0);
  EXPECT_EQ(text_at(report, "plugin"), "good");
  EXPECT_CONTAINS(check({"--mcp-config", config, "far"}).err, "it is a remote server");
  EXPECT_CONTAINS(check({"--mcp-config", config, "goof"}).err, R"(did you mean "good"?)");
  EXPECT_CONTAINS(check({"--mcp-config", config, "--html", "x.html"}).err, "--html is for one server");
}

TEST_F(McpConfig, AServerThatCannotStartDoesNotHideTheOthers) {
  const Finished all = check({"--only", "start/answered", "--mcp-config", write_config("mcp.json", R"({"servers": {
      "gone": {"command": "no-such-program"}, "good": {"command": "SERVER"}}})")});
  EXPECT_EQ(all.status, 2);
  EXPECT_EQ(text_at(report, "servers.0.verdict"), "could not run");
  EXPECT_EQ(text_at(report, "servers.1.verdict"), "conformant");
}

}  // namespace
}  // namespace plugboard::test
