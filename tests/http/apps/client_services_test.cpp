#include <csignal>

#include <boost/algorithm/string/join.hpp>

#include "plugboard/process/scripts.hpp"
#include "plugboard/process/shell.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "support/served.hpp"

namespace plugboard::test {
namespace {

namespace fs = std::filesystem;
using wire::json_string;

// The agent makes whatever request the test gives it.
const std::string kRelay = R"({"on": [
  {"method": "_relay", "do": [{"deliver": "@request", "with": "${params}"}, {"reply": {"answer": "${answer}"}}]},
  {"method": "_offered", "reply": "${state.client}"}, {"method": "_die", "exit": 1}]})";

class ClientServices : public Served {
 protected:
  // Each setting is a key, and a value that is both JSON and TOML.
  void open(const std::map<std::string, std::string>& settings = {{"fs", "true"}, {"terminal", "true"}},
            const std::string& way = "acp") {
    std::string toml = way == "ora" ? "[ora.acp]\n" : "[acp]\n";
    wire::ObjectWriter json;
    for (const auto& [key, value] : settings) {
      toml.append(key).append(" = ").append(value).append("\n");
      json.json(key, value);
    }
    if (way == "tunnel") {
      data.add_tunnel_to("agent", {"plugboard-mock", "acp", data.write("relay.jsonc", kRelay)}, json.finish());
    } else {
      data.add_mock("agent", kRelay, {}, way, toml);
    }
    for (const std::string folder : {"work", "more", "outside"}) data.write(folder + "/file", folder);
    start("agent");
    session = open_session();
  }
  std::string path(const std::string& relative) const { return json_string((data.path() / relative).string()); }
  std::string forward(const std::string& method, const std::string& params = "{}") {
    return at(post("/agent/forward", R"({"message":{"method":")" + method + R"(","params":)" + params + "}}").body,
              "result.response");
  }
  std::string open_session() {
    return at(
        forward("session/new", R"({"cwd":)" + path("work") + R"(,"additionalDirectories":[)" + path("more") + "]}"),
        "sessionId");
  }
  // The response that the agent gets.
  std::string ask(const std::string& method, const std::string& members) {
    return at(
        forward("_relay", R"({"method":")" + method + R"(","params":{"sessionId":)" + session + "," + members + "}}"),
        "answer");
  }
  std::string read(const std::string& file, const std::string& more = "") {
    return ask("fs/read_text_file", R"("path":)" + path(file) + more);
  }
  std::string write(const std::string& file, const std::string& text) {
    return ask("fs/write_text_file", R"("path":)" + path(file) + R"(,"content":)" + json_string(text));
  }
  std::string try_to_create(const std::string& line, const std::string& more = "") {
    return ask("terminal/create", R"("command":)" + json_string(line) + more);
  }
  // Gives the member that names it.
  std::string create(const std::string& line, const std::string& more = "") {
    return R"("terminalId":)" + at(try_to_create(line, more), "result.terminalId");
  }
  std::string run_to_end(const std::string& line, const std::string& more = "") {
    const std::string terminal = create(line, more);
    ask("terminal/wait_for_exit", terminal);
    return at(ask("terminal/output", terminal), "result");
  }
  // A line for the shell. Its program prints the pid of a child, and neither ends.
  std::string line_with_child() {
    const std::string script = R"({"start": ["leave-child", {"log": "${state.child}"}], "eof": "freeze"})";
    return process::shell_word(program("plugboard-mock")) + " executa " +
           process::shell_word(data.write("parent.jsonc", script));
  }
  std::string create_with_child() { return create(line_with_child()); }
  // Gives the child's pid.
  int await_child(const std::string& terminal) {
    std::string output;
    wait_until([&] {
      output = text_at(ask("terminal/output", terminal), "result.output");
      return output.ends_with('\n');
    });
    EXPECT_TRUE(is_running(std::stoi(output)));
    return std::stoi(output);
  }
  int start_child_in_terminal() { return await_child(create_with_child()); }

  std::string session;
};

class ClientServicesByWay : public ClientServices, public ::testing::WithParamInterface<std::string> {
 protected:
  void open_all() { open({{"fs", "true"}, {"terminal", "true"}}, GetParam()); }
};

TEST_P(ClientServicesByWay, AreOffByDefault) {
  open({}, GetParam());
  EXPECT_EQ(forward("_offered"), "{}");
  for (const std::string& answer : {read("work/file"), write("work/new", ""), try_to_create("true")})
    EXPECT_EQ(at(answer, "error.code"), "-32601");
}

TEST_P(ClientServicesByWay, CanBeForReadingOnly) {
  open({{"fs", R"("read")"}}, GetParam());
  EXPECT_EQ(forward("_offered"), R"({"fs":{"readTextFile":true,"writeTextFile":false}})");
  EXPECT_EQ(text_at(read("more/file"), "result.content"), "more");
  for (const std::string& answer : {write("work/new", ""), try_to_create("true")})
    EXPECT_EQ(at(answer, "error.code"), "-32601");
}

TEST_P(ClientServicesByWay, ServeATurn) {
  open_all();
  EXPECT_EQ(forward("_offered"), R"({"fs":{"readTextFile":true,"writeTextFile":true},"terminal":true})");
  const auto say = [&](const std::string& text) {
    return spoken(prompt("/agent", wire::JsonView(session).string(), text).remaining_lines());
  };
  EXPECT_EQ(say("/write " + (data.path() / "work/new").string()), "written");
  EXPECT_EQ(say("/read " + (data.path() / "work/new").string()), "Hello\n");
  const auto print = [](const char* file) { return boost::join(process::command_to_print(file), " "); };
  EXPECT_EQ(say("/run " + print("new") + "&&" + print("file")), "Hello\nwork");
}

TEST_P(ClientServicesByWay, TerminalsDieWithTheirSessionAlone) {
  open_all();
  const int spared = start_child_in_terminal();
  for (const std::string method : {"session/close", "session/delete"}) {
    session = open_session();
    const int pid = start_child_in_terminal();
    forward(method, R"({"sessionId":)" + session + "}");
    EXPECT_TRUE(ends(pid));
    EXPECT_EQ(at(read("work/file"), "error.code"), "-32002");
  }
  EXPECT_TRUE(is_running(spared));
  post("/agent/stop");
  EXPECT_TRUE(ends(spared));
}

TEST_P(ClientServicesByWay, TerminalsDieWithTheirAgent) {
  open_all();
  const int pid = start_child_in_terminal();
  forward("_die");
  EXPECT_TRUE(ends(pid));
}

TEST_P(ClientServicesByWay, TerminalsDieWithTheHost) {
  open_all();
  const int pid = start_child_in_terminal();
  server->signal(process::signals::kKill);
  EXPECT_TRUE(ends(pid));
  server.reset();
}

INSTANTIATE_TEST_SUITE_P(Each, ClientServicesByWay, ::testing::Values("acp", "ora", "tunnel"), param_as_name);

TEST_F(ClientServices, NoPathOrLinkLeadsOutOfTheFolders) {
  open();
  data.write("work-too/file", "a sibling");
  fs::create_symlink(data.path() / "outside/file", data.path() / "work/to-file");
  fs::create_symlink("../outside", data.path() / "work/to-folder");
  fs::create_symlink("../outside/new", data.path() / "work/dangling");
  fs::create_symlink("loop", data.path() / "work/loop");
  for (const std::string file : {"outside/file", "outside/new", "work-too/file", "work/../outside/file", "work/to-file",
                                 "work/to-folder/file", "work/to-folder/new/new", "work/none/../to-file",
                                 "work/to-folder/../outside/file", "work/dangling", "work/loop", "work"}) {
    EXPECT_EQ(at(read(file), "error.code"), "-32602") << file;
    EXPECT_EQ(at(write(file, "damage"), "error.code"), "-32602") << file;
  }
  EXPECT_CONTAINS(read("work/to-file"), "is outside the session's folders");
  EXPECT_EQ(read_file(data.path() / "outside/file"), "outside");
  EXPECT_FALSE(fs::exists(data.path() / "outside/new"));
  for (const std::string folder : {"outside", "work/to-folder", "work/none/../to-folder"})
    EXPECT_CONTAINS(try_to_create("true", R"(,"cwd":)" + path(folder)), "is outside");
  EXPECT_CONTAINS(ask("fs/read_text_file", R"("path":"file")"), "an absolute path");
  EXPECT_CONTAINS(read(std::string("work/file\0/x", 12)), "without NUL");
}

TEST_F(ClientServices, LinksThatStayInsideWork) {
  open();
  fs::create_symlink("../more/file", data.path() / "work/link");
  EXPECT_EQ(at(write("work/link", "new"), "result"), "{}");
  EXPECT_TRUE(fs::is_symlink(data.path() / "work/link"));
  EXPECT_EQ(read_file(data.path() / "more/file"), "new");

  fs::create_symlink("work", data.path() / "alias");
  session = at(forward("session/new", R"({"cwd":)" + path("alias/") + "}"), "sessionId");
  for (const std::string file : {"alias/file", "work/file"}) EXPECT_EQ(text_at(read(file), "result.content"), "work");
}

TEST_F(ClientServices, ASessionHasOnlyTheFoldersThatItsAgentAgreedTo) {
  open();
  const std::string first = session;
  session = at(invoke("/agent", "session/new", R"({"cwd":)" + path("outside") + "}").body, "result.sessionId");
  EXPECT_EQ(text_at(read("outside/file"), "result.content"), "outside");
  EXPECT_CONTAINS(read("work/file"), "is outside");

  forward("session/resume", R"({"sessionId":)" + session + R"(,"cwd":)" + path("more") + "}");
  EXPECT_EQ(text_at(read("more/file"), "result.content"), "more");
  EXPECT_CONTAINS(read("outside/file"), "is outside");

  session = R"("unknown")";
  forward("session/load", R"({"sessionId":"unknown","cwd":"/"})");
  EXPECT_EQ(at(read("work/file"), "error.code"), "-32002");
  session = first;
  forward("session/resume", R"({"sessionId":)" + session + R"(,"cwd":"."})");
  EXPECT_CONTAINS(read("work/file"), "the session has no folders");
}

TEST_F(ClientServices, AFileIsReadByteForByteAndByLines) {
  open();
  const std::string text = "\xef\xbb\xbfone\r\ntwo\n\nfour";
  write("work/a/b/text", text);
  EXPECT_EQ(read_file(data.path() / "work/a/b/text"), text);
  const std::pair<std::string, std::string> parts[] = {{"", text},
                                                       {R"(,"line":null,"limit":null)", text},
                                                       {R"(,"line":2)", "two\n\nfour"},
                                                       {R"(,"line":2,"limit":2)", "two\n\n"},
                                                       {R"(,"line":4,"limit":9)", "four"},
                                                       {R"(,"line":9)", ""},
                                                       {R"(,"limit":0)", ""}};
  for (const auto& [range, part] : parts)
    EXPECT_EQ(at(read("work/a/b/text", range), "result.content"), json_string(part)) << range;
  EXPECT_CONTAINS(read("work/file", R"(,"line":-1)"), "a whole number");
}

TEST_F(ClientServices, AWriteCanAskForCrLf) {
  open();
  ask("fs/write_text_file", R"("content":"one\ntwo\r\n","_meta":{"lineEnding":"crlf"},"path":)" + path("work/file"));
  EXPECT_EQ(read_file(data.path() / "work/file"), "one\r\ntwo\r\n");
}

TEST_F(ClientServices, WhatCannotBeReadIsNamed) {
  open();
  EXPECT_EQ(at(read("work/none"), "error.code"), "-32002");
  data.write("work/latin", "one\ncaf\xe9");
  EXPECT_CONTAINS(read("work/latin"), "not UTF-8 text, in line 2");
  make_fifo(data.path() / "work/fifo");
  EXPECT_CONTAINS(read("work/fifo"), "not a regular file");
  fs::resize_file(data.write("work/huge", ""), std::uintmax_t{1} << 32);
  EXPECT_CONTAINS(read("work/huge"), "over the limit of 8388608 bytes");
}

TEST_F(ClientServices, AFileThatTheAgentsInputHasNoRoomForIsAnError) {
  serve({"--max-queued-bytes", "200000"});
  open();
  data.write("work/large", std::string(300'000, 'x'));
  EXPECT_CONTAINS(text_at(read("work/large"), "error.message"), "max-queued-bytes");
  EXPECT_EQ(text_at(read("work/file"), "result.content"), "work");
}

TEST_F(ClientServices, AWriteKeepsAFilesMode) {
  open();
  const auto mode = [&](const std::string& file) { return fs::status(data.path() / file).permissions(); };
  fs::permissions(data.write("work/script", ""), fs::perms(0751));
  write("work/script", "new");
  EXPECT_EQ(mode("work/script"), fs::perms(0751));
  write("work/folder/new", "new");
  EXPECT_EQ(mode("work/folder/new"), mode("work/file"));
  EXPECT_EQ(mode("work/folder"), mode("work"));
  fs::permissions(data.path() / "work/file", fs::perms(0444));
  EXPECT_CONTAINS(write("work/file", "new"), "read-only");
  EXPECT_CONTAINS(write("work/other/", "new"), "names a folder");
}

TEST_F(ClientServices, ACommandGetsItsArgumentsFolderAndVariables) {
  serve({}, {{"PLUGBOARD_OWN", "secret"}});
  open();
  EXPECT_EQ(run_to_end("printf", R"(,"args":["%s|","a b","$HOME;"])"),
            R"({"output":"a b|$HOME;|","truncated":false,"exitStatus":{"exitCode":0,"signal":null}})");
  EXPECT_EQ(run_to_end("cat - file >&2; printf $A$PLUGBOARD_OWN >&2; exit 3",
                       R"(,"env":[{"name":"A","value":"1"}],"cwd":)" + path("more")),
            R"({"output":"more1","truncated":false,"exitStatus":{"exitCode":3,"signal":null}})");
  EXPECT_EQ(text_at(run_to_end(data.write_program("my tool", "#!/bin/sh\nprintf ran")), "output"), "ran");
  EXPECT_EQ(text_at(run_to_end("for i in 1 2 3 4; do printf $i; printf - >&2; done"), "output"), "1-2-3-4-");
  EXPECT_EQ(text_at(run_to_end("[[ -f file ]] && echo {1..3}"), "output"), "1 2 3\n");
  EXPECT_EQ(at(run_to_end("kill $$"), "exitStatus"), R"({"exitCode":null,"signal":"SIGTERM"})");
  EXPECT_CONTAINS(try_to_create("no-such-program", R"(,"args":["x"])"), "no-such-program");
  for (const std::string wrong :
       {R"(,"args":"x")", R"(,"args":[1])", R"(,"env":[{"name":"A=B","value":""}])", R"(,"outputByteLimit":-1)"})
    EXPECT_EQ(at(try_to_create("true", wrong), "error.code"), "-32602") << wrong;
}

TEST_F(ClientServices, OutputLosesItsStartAtACharactersBoundary) {
  open();
  const std::string cut = run_to_end("printf 'a€€€'", R"(,"outputByteLimit":8)");
  EXPECT_EQ(text_at(cut, "output"), "€€");
  EXPECT_EQ(at(cut, "truncated"), "true");
  EXPECT_EQ(at(run_to_end("printf 'a€€€'", R"(,"outputByteLimit":10)"), "truncated"), "false");
  const std::string flood = text_at(
      run_to_end("head -c 5000000 /dev/zero | tr '\\0' x; echo end", R"(,"outputByteLimit":99999999)"), "output");
  EXPECT_EQ(flood.size(), 1024U * 1024);
  EXPECT_TRUE(flood.ends_with("xend\n"));

  const std::string halfway = create(R"(printf 'a\342\202'; sleep 600)");
  std::string output;
  wait_until([&] {
    output = at(ask("terminal/output", halfway), "result");
    return !text_at(output, "output").empty();
  });
  EXPECT_EQ(output, R"({"output":"a","truncated":false})");
}

TEST_F(ClientServices, AKillKeepsTheTerminalAndAReleaseFreesIt) {
  open();
  std::string terminal = create_with_child();
  const int killed = await_child(terminal);
  EXPECT_EQ(at(ask("terminal/kill", terminal), "result"), "{}");
  EXPECT_TRUE(ends(killed));
  EXPECT_EQ(text_at(ask("terminal/wait_for_exit", terminal), "result.signal"), "SIGKILL");

  terminal = create_with_child();
  const int released = await_child(terminal);
  const std::string owner = std::exchange(session, open_session());
  EXPECT_EQ(at(ask("terminal/release", terminal), "error.code"), "-32002");
  session = owner;
  EXPECT_EQ(at(ask("terminal/release", terminal), "result"), "{}");
  EXPECT_TRUE(ends(released));
  EXPECT_EQ(at(ask("terminal/output", terminal), "error.code"), "-32002");
}

TEST_F(ClientServices, TerminalsAreBoundedInTimeAndNumber) {
  open({{"terminal", "true"}, {"terminal_timeout", "0.05"}});
  const std::string ended = run_to_end(line_with_child());
  EXPECT_CONTAINS(text_at(ended, "output"), "killed after 0.05 s (terminal_timeout)");
  EXPECT_EQ(text_at(ended, "exitStatus.signal"), "SIGKILL");
  std::string last;
  for (int i = 1; i < 64; ++i) last = create("true");
  EXPECT_CONTAINS(try_to_create("true"), "64 terminals at once");
  ask("terminal/release", last);
  EXPECT_EQ(at(try_to_create("true"), "error"), "");
}

TEST_F(ClientServices, AMistakeInTheManifestIsNamed) {
  data.add_mock("a", "", {}, "acp", "[acp]\nfs = 'write'");
  data.add_mock("b", "", {}, "acp", "[acp]\nterminals = true");
  data.write("plugins/c/index.ts", "");
  data.write("plugins/c/package.json",
             R"({"ora":{"id":"c","kind":"agent","main":"index.ts","agent":{"acp":{"fs":true}}}})");
  const std::string found = get("/scan").body;
  EXPECT_CONTAINS(text_at(found, "problems.0.message"), R"(must be true, false or "read")");
  EXPECT_CONTAINS(text_at(found, "problems.1.message"), R"(did you mean "terminal")");
  EXPECT_CONTAINS(text_at(found, "problems.2.message"), "only for the bundled tunnel");
}

}  // namespace
}  // namespace plugboard::test
