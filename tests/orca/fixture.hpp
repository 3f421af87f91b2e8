#pragma once

#include <algorithm>
#include <array>

#include "plugboard/wire/json_writer.hpp"
#include "support/harness.hpp"

namespace plugboard::test {

// The plugin and the mock Orca, with folders of their own. In JSON here, ' stands for ".
struct OrcaSite {
  explicit OrcaSite(const std::string& generation) { environment["MOCK_ORCA_GENERATION"] = generation; }

  static std::string json(std::string text) {
    std::ranges::replace(text, '\'', '"');
    return text;
  }

  static std::string request(const std::string& tool, const std::string& arguments) {
    return json("{'jsonrpc':'2.0','id':1,'method':'tools/call','params':{'name':'orca_" + tool +
                "','arguments':" + arguments + "}}\n");
  }

  // One call, in a new process.
  Finished exchange(const std::string& tool, const std::string& arguments = "{}") const {
    return run({program("plugboard-orca")}, request(tool, arguments), environment);
  }
  std::string call(const std::string& tool, const std::string& arguments = "{}") const {
    return at(exchange(tool, arguments).out, "result.structuredContent");
  }
  // "ok", the error code, or "exit N" if there was no reply.
  std::string outcome(const std::string& tool, const std::string& arguments = "{}") const {
    const Finished finished = exchange(tool, arguments);
    if (finished.out.empty()) return "exit " + std::to_string(finished.status);
    return at(finished.out, "result.isError") == "false" ? "ok"
                                                         : text_at(finished.out, "result.structuredContent.code");
  }

  // Starts one call, in which `victim` is killed at that step of its system calls: see kill_point.cpp.
  std::unique_ptr<Program> call_with_kill(const std::string& tool, const std::string& arguments,
                                          const std::string& victim, size_t step) const {
    process::Environment with_kill = environment;
    with_kill.insert({{"LD_PRELOAD", program("libkill-point.so")},
                      {"ASAN_OPTIONS", "verify_asan_link_order=0"},
                      {"KILL_PROGRAM", victim},
                      {"KILL_STEP", std::to_string(step)}});
    auto plugin = std::make_unique<Program>(Words{program("plugboard-orca")}, with_kill);
    plugin->write(request(tool, arguments));
    plugin->close_stdin();
    return plugin;
  }

  Finished cli(Words words) const {
    words.insert(words.begin(), program("plugboard-mock-orca"));
    return run(words, "", environment);
  }
  std::string mock(Words words) const {
    words.insert(words.begin(), "mock");
    const Finished finished = cli(words);
    EXPECT_EQ(finished.status, 0) << finished.out;
    return wire::compact(at(finished.out, "result"));
  }
  void fault(const std::string& command, const std::string& kind, const std::string& when = "before") const {
    mock({"fault", "--on", command, "--kind", kind, "--when", when});
  }
  void next_result(const std::string& command, const std::string& result) const {
    mock({"fault", "--on", command, "--kind=reply", "--stdout", json("{'ok':true,'result':" + result + "}")});
  }
  void refuse_next(const std::string& command, const std::string& error, const std::string& when = "before") const {
    mock({"fault", "--on", command, "--kind=reply", "--when", when, "--status=1", "--stdout",
          json("{'id':'r','ok':false,'error':" + error + "}")});
  }

  std::string state() const { return read_file(folder.path() / "orca/orca.json"); }
  size_t count(const std::string& table) const { return wire::JsonView(state())[table].elements().size(); }
  // The command lines that the mock has had.
  Words log() const {
    Words lines;
    const std::string stored = state();
    for (const wire::JsonView command : wire::JsonView(stored)["log"].elements()) {
      std::string line;
      for (const wire::JsonView word : command.elements()) line += (line.empty() ? "" : " ") + word.string();
      lines.push_back(line);
    }
    return lines;
  }
  size_t commands_with(const std::string& part) const {
    return std::ranges::count_if(log(), [&](const std::string& line) { return contains(line, part); });
  }
  bool is_current() const { return environment.at("MOCK_ORCA_GENERATION") == "current"; }

  // It makes term_1 the coordinator of run_1.
  void open_run() const {
    cli({"terminal", "create", "--worktree=id:w1"});
    cli({"orchestration", "run-create", "--objective=test", "--from=term_1"});
  }
  static std::string launch(const std::string& spec = "hello", const std::string& agent = "claude") {
    return "{'runId':'run_1','fromTerminal':'term_1','agent':'" + agent + "','worktree':'id:w1','spec':'" + spec + "'}";
  }
  static std::string ack_of(const std::string& delivery) {
    return "{'runId':'run_1','fromTerminal':'term_1','deliveryId':'" + delivery + "'}";
  }
  std::string intent() const { return at(call("worker_launch_intent", launch()), "result"); }

  // That of launch().
  static constexpr const char* kKey = "1ae5c1f4717c3f43e30342cc3ff39f4e127f4421dcc4c3c7f1dee10715c51e9c";
  static constexpr const char* kFirst = "{'dispatchId':'ctx_1'}";
  static constexpr const char* kInbox = "{'runId':'run_1','fromTerminal':'term_1'}";

  TempFolder folder;
  std::filesystem::path journal = folder.path() / "new/journal";
  std::filesystem::path record = journal / (kKey + std::string(".json"));
  process::Environment environment{{"ORCA_BIN", program("plugboard-mock-orca")},
                                   {"MOCK_ORCA_DIR", (folder.path() / "orca").string()},
                                   {"ORCA_PLUGIN_STATE_DIR", journal.string()}};
};

// A call in another copy of the plugin, whose first run of the CLI waits until `finish`.
class StalledCall {
 public:
  StalledCall(const OrcaSite& site, const std::string& tool, const std::string& arguments) {
    process::Environment environment = site.environment;
    environment["MOCK"] = environment["ORCA_BIN"];
    environment["ORCA_BIN"] = folder_.write_program("orca.sh", R"(#!/bin/sh
cd "${0%/*}"
if [ ! -e began ]; then touch began; echo >started; read -r _ <go; fi
exec "$MOCK" "$@")");
    make_fifo(folder_.path() / "started");
    make_fifo(folder_.path() / "go");
    const std::string request = folder_.write("request", OrcaSite::request(tool, arguments));
    plugin_.emplace(Words{"sh", "-c", R"(cat "$1" | "$0")", program("plugboard-orca"), request}, environment);
    run({"cat", (folder_.path() / "started").string()});
  }

  std::string finish() {
    run({"tee", (folder_.path() / "go").string()}, "\n");
    plugin_->wait_for_output("\n");
    return at(plugin_->out, "result.structuredContent");
  }

 private:
  TempFolder folder_;
  std::optional<Program> plugin_;
};

struct OrcaRun : ::testing::TestWithParam<std::string>, OrcaSite {
  OrcaRun() : OrcaSite(GetParam()) { open_run(); }
};

// With the worker ctx_1, of which the plugin's journal knows nothing.
struct OrcaRunWithWorker : OrcaRun {
  OrcaRunWithWorker() { cli({"orchestration", "worker-start", "--spec=s", "--from=term_1", "--agent=claude"}); }
};

#define ON_BOTH_GENERATIONS(suite) \
  INSTANTIATE_TEST_SUITE_P(, suite, ::testing::Values("older", "current"), param_as_name)

}  // namespace plugboard::test
