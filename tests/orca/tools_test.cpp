#include "orca/fixture.hpp"

namespace plugboard::test {
namespace {

using OrcaTools = OrcaRun;

constexpr const char* kUuid = "0123abcd-0000-4000-8000-0123456789AB";

ON_BOTH_GENERATIONS(OrcaTools);

TEST_P(OrcaTools, EachRunsItsCommand) {
  const std::string run = "'runId':'run_1','fromTerminal':'term_1'";
  const std::vector<std::array<std::string, 3>> cases{
      {"health", "{}", "status"},
      {"list_workspaces", "{}", "worktree list"},
      {"request_status", "{'requestId':'r'}", "orchestration request-show --request=r"},
      {"coordinator_lookup", "{'worktree':'id:w1'}", "orchestration run-list --limit=100"},
      {"recovery_snapshot", "{'runId':'run_1'}", "orchestration worker-list --run=run_1 --limit=100"},
      {"start_worker", "{" + run + ",'agent':'a','worktree':'w1','spec':'s','taskTitle':'t','model':'m','effort':'e'}",
       "orchestration worker-start --spec=s --run=run_1 --from=term_1 --worktree=w1 --agent=a --task-title=t --model=m "
       "--effort=e"},
      {"list_workers", "{'includeRemote':false}", "orchestration worker-list --limit=20"},
      {"list_workers", "{'runId':'run_1','cursor':'workers.0','limit':7,'includeRemote':true,'terminalState':'active'}",
       "orchestration worker-list --run=run_1 --cursor=workers.0 --limit=7 --include-remote --terminal-state=active"},
      {"read_worker", kFirst, "orchestration worker-read --dispatch=ctx_1 --source=auto --limit=20"},
      {"read_worker_pages", "{'dispatchId':'ctx_1','maxPages':1}",
       "orchestration worker-read --dispatch=ctx_1 --source=auto --limit=50"},
      {"show_worker", kFirst, "orchestration worker-show --dispatch=ctx_1"},
      {"send_prompt", "{'terminal':'term_2','text':'go','waitSubmitSeconds':5}",
       "terminal send --terminal=term_2 --text=go --enter --wait-submit=5"},
      {"send_message", "{" + run + ",'recipient':'run:run_1','subject':'s','body':'b'}",
       "orchestration send --run=run_1 --from=term_1 --to=run:run_1 --subject=s --body=b --type=status"},
      {"check_messages", kInbox, "orchestration check --run=run_1 --terminal=term_1 --peek"},
      {"stop_worker", kFirst, "orchestration worker-stop --dispatch=ctx_1"},
      {"release_worker", kFirst, "orchestration worker-release --dispatch=ctx_1"},
      {"create_run", "{'objective':'o','fromTerminal':'term_1','retryRequest':'" + std::string(kUuid) + "'}",
       "orchestration run-create --objective=o --from=term_1 --retry-request=" + std::string(kUuid)}};
  for (const auto& [tool, arguments, command] : cases) {
    const std::string reply = exchange(tool, arguments).out;
    EXPECT_EQ(text_at(reply, "result.structuredContent.operation"), tool) << reply;
    EXPECT_EQ(text_at(reply, "result.content.0.text"), at(reply, "result.structuredContent"));
    const bool asks_for_full = is_current() && command.starts_with("orchestration");
    EXPECT_EQ(log().back(), command + (asks_for_full ? " --full --json" : " --json"));
  }
}

TEST_P(OrcaTools, ThereAre21WithTheirHints) {
  const std::string list =
      run({program("plugboard-orca"), "/old/src/plugin.mjs"}, json("{'jsonrpc':'2.0','id':1,'method':'tools/list'}\n"))
          .out;
  std::map<std::string, int> hints;
  for (const wire::JsonView tool : wire::JsonView(list)["result"]["tools"].elements()) {
    EXPECT_EQ(tool["inputSchema"]["additionalProperties"].raw(), "false");
    std::string letters;
    for (const char* hint : {"readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"})
      letters += tool["annotations"][hint].raw()[0];
    ++hints[letters];
  }
  EXPECT_EQ(hints, (std::map<std::string, int>{{"tftf", 11}, {"ffft", 8}, {"ftft", 2}}));
}

TEST_P(OrcaTools, BadArgumentsNeverReachOrca) {
  const auto with = [](std::string arguments, const std::string& more) { return arguments.insert(1, more + ","); };
  EXPECT_EQ(text_at(exchange("list_workers", "{'limit':101}").out, "result.content.0.text"),
            "invalid_arguments: limit must be 1 to 100");
  EXPECT_EQ(outcome("list_workers", "{'limit':4294967297}"), "invalid_arguments");
  EXPECT_EQ(outcome("health", "{'extra':1}"), "invalid_arguments");
  EXPECT_EQ(outcome("show_worker", "{}"), "invalid_arguments");
  EXPECT_EQ(outcome("start_worker", with(launch(), "'effort':'high'")), "invalid_arguments");
  EXPECT_EQ(outcome("start_worker", with(launch(), "'retryRequest':'x'")), "recovery_read_only_first");
  EXPECT_EQ(outcome("send_prompt", "{'terminal':'t','text':'x','retryRequest':'x'}"), "invalid_retry_request");
  for (const std::string to : {"@all", "run:", "run:a b", "run:a:b"})
    EXPECT_EQ(outcome("send_message", with(kInbox, "'subject':'s','body':'b','recipient':'" + to + "'")),
              "invalid_arguments");
  EXPECT_EQ(count("log"), 2);
}

TEST_P(OrcaTools, ABrokenCliIsAnErrorForAReadAndUnknownForAnEffect) {
  const std::map<std::string, std::string> codes{{"signal", "process_failure"},
                                                 {"no_output", "invalid_json"},
                                                 {"bad_json", "invalid_json"},
                                                 {"oversized", "output_limit"}};
  for (const auto& [kind, code] : codes) {
    fault("check", kind);
    EXPECT_EQ(outcome("receive_delivery", kInbox), code);
    fault("run-create", kind);
    const Finished finished = exchange("create_run", "{'objective':'o','fromTerminal':'term_1'}");
    EXPECT_EQ(finished.out, "");
    EXPECT_EQ(finished.status, 1);
    EXPECT_CONTAINS(finished.err, code);
  }
  for (const char* reply : {"[]", R"({"ok":1})", R"({"ok":true})"}) {
    mock({"fault", "--on=status", "--kind=reply", "--stdout", reply});
    EXPECT_EQ(outcome("health"), "invalid_envelope");
  }
  mock({"fault", "--on=status", "--kind=reply", R"(--stdout={"ok":true,"result":{}})", "--status=3"});
  EXPECT_EQ(at(call("health"), "exitCode"), "3");
}

TEST_P(OrcaTools, AListThatLacksARemoteServerIsStillGiven) {
  mock({"fault", "--on=worker-list", "--kind=reply", is_current() ? "--status=1" : "--status=0", "--stdout",
        json("{'id':'r','ok':true,'result':{'workers':[],'partialHostErrors':[{'name':'linux'}]}}")});
  EXPECT_EQ(text_at(call("list_workers", "{'includeRemote':true}"), "result.partialHostErrors.0.name"), "linux");
}

TEST_P(OrcaTools, AStopNamesTheHelperThatMayStillRun) {
  call("start_worker", launch());
  mock({"fault", "--on=worker-stop", "--kind=reply", "--status=1", "--stdout",
        json("{'id':'r','ok':true,'result':{'state':'stopped','helpers':[{'dispatchId':'ctx_7','outcome':'stopped'},"
             "{'dispatchId':'ctx_8','outcome':'unconfirmed'}]}}")});
  const std::string reply = call("stop_worker", kFirst);
  EXPECT_EQ(text_at(reply, "code"), "outcome_unknown");
  EXPECT_CONTAINS(text_at(reply, "message"),
                  R"(is stopped, but a helper that it had started may still run: {"dispatchId":"ctx_8")");
  next_result("worker-stop", "{'state':'stopped','helperStopError':'no answer'}");
  EXPECT_CONTAINS(text_at(call("stop_worker", kFirst), "message"), "may still run: no answer");
}

TEST_P(OrcaTools, AScriptIsRunThroughNode) {
  environment["ORCA_BIN"] =
      folder.write("orca.mjs", "console.log(JSON.stringify({ok: true, result: process.argv[2]}))");
  EXPECT_EQ(call("health"), json("{'ok':true,'operation':'health','requestId':null,'result':'status'}"));
}

TEST_P(OrcaTools, CallsRunInTheirOrder) {
  const std::string out =
      run({program("plugboard-orca")}, request("start_worker", launch()) + request("worker_launch_intent", launch()),
          environment)
          .out;
  EXPECT_EQ(text_at(out.substr(out.find('\n') + 1), "result.structuredContent.result.status"), "confirmed");
}

TEST_P(OrcaTools, ACoordinatorIsReusedByWhateverStillNamesIt) {
  const std::string here = "{'worktree':'id:w2'}";
  const auto found = [&](const char* member) {
    return at(call("coordinator_lookup", here), "result." + std::string(member));
  };
  EXPECT_EQ(found("status"), json("'missing'"));
  EXPECT_EQ(text_at(call("create_coordinator", here), "result.terminal.handle"), "term_2");
  EXPECT_EQ(text_at(call("create_coordinator", here), "result.source"), "terminal_title");
  mock({"retitle", "--terminal=term_2", "--title=bash"});
  EXPECT_EQ(found("source"), json("'plugin_journal'"));
  EXPECT_EQ(at(call("coordinator_lookup", "{'worktree':'id:w1'}"), "result"),
            json("{'runIds':['run_1'],'source':'orca_run_registry','status':'reused','terminal':'term_1','worktree':'"
                 "id:w1'}"));
  cli({"terminal", "create", "--worktree=id:w2", "--title=WebCodex Orca Coordinator"});
  EXPECT_EQ(outcome("create_coordinator", here), "ambiguous_coordinator");
  mock({"close", "--terminal=term_2"});
  EXPECT_EQ(found("previousHandle"), json("'term_2'"));
  EXPECT_EQ(outcome("create_coordinator", here), "stale_coordinator");
  EXPECT_EQ(count("terminals"), 2);
}

TEST_P(OrcaTools, NoCoordinatorIsCreatedOnPartialEvidence) {
  const auto after = [&](const std::string& command, const Words& results) {
    for (const std::string& result : results) next_result(command, result);
    return outcome("create_coordinator", "{'worktree':'id:w2'}");
  };
  const auto page = [](const std::string& next) { return "{'runs':[],'nextCursor':'" + next + "'}"; };
  EXPECT_EQ(after("terminal list", {"{}"}), "invalid_terminal_list");
  EXPECT_EQ(after("terminal list", {"{'terminals':[],'truncated':true}"}), "terminal_list_truncated");
  EXPECT_EQ(after("terminal list", {"{'terminals':[{'name':'WebCodex Orca Coordinator'}]}"}), "invalid_coordinator");
  EXPECT_EQ(after("run-list", {"null"}), "invalid_run_list");
  EXPECT_EQ(after("run-list", {page("a"), page("b"), page("a")}), "run_cursor_loop");
  EXPECT_EQ(after("run-list", {page("a"), page("b"), page("c"), page("d"), page("e")}), "run_list_incomplete");
  EXPECT_EQ(count("terminals"), 1);
}

TEST_P(OrcaTools, AFragmentIsNeverComplete) {
  const auto ending = [&](const std::string& arguments, const std::string& tool = "read_worker_pages") {
    const std::string reply = call(tool, arguments);
    const std::string read = tool == "read_worker" ? reply : at(reply, "result");
    EXPECT_EQ(at(read, "integrity.complete"), "false");
    return text_at(read, "stopReason") + " " + text_at(read, "integrity.warning");
  };
  call("start_worker", launch());
  call("start_worker", launch("hello", "antigravity"));
  mock({"say", "--dispatch=ctx_1", "--text=x", "--times=5"});
  EXPECT_EQ(ending(kFirst, "read_worker"), " pagination_incomplete");
  EXPECT_EQ(ending("{'dispatchId':'ctx_1','maxPages':1}"), "page_budget pagination_incomplete");
  EXPECT_EQ(ending("{'dispatchId':'ctx_1','limit':5}"), "end_of_pages underlying_source_incomplete");
  EXPECT_EQ(ending("{'dispatchId':'ctx_2'}"), "stalled_cursor not_exact_transcript");
  const std::string exact = "{'source':'transcript','sourceExact':true,'contentComplete':true,";
  next_result("worker-read", exact + "'rows':[],'clipping':['long_text']}");
  EXPECT_EQ(ending(kFirst), "end_of_pages clipped");
  next_result("worker-read", exact + "'transcript':{'messages':[1],'returnedMessageCount':9}}");
  EXPECT_EQ(ending(kFirst), "end_of_pages underlying_source_incomplete");
  next_result("worker-read", exact + "'rows':[1],'cursor':'','nextCursor':'c'}");
  EXPECT_EQ(ending("{'dispatchId':'ctx_1','maxPages':1}"), "page_budget pagination_incomplete");
  next_result("worker-read", exact + "'rows':[],'warnings':['odd']}");
  EXPECT_EQ(text_at(call("read_worker_pages", kFirst), "result.warnings.0"), "odd");
  next_result("worker-read", exact + "'transcript':{'renamed':[1]}}");
  EXPECT_EQ(ending(kFirst), "end_of_pages pagination_incomplete");
}

TEST_P(OrcaTools, PagesThatDoNotFitTogetherAreRefused) {
  const auto after = [&](const Words& pages) {
    for (const std::string& page : pages) next_result("worker-read", page);
    return outcome("read_worker_pages", kFirst);
  };
  EXPECT_EQ(after({"7"}), "invalid_page");
  EXPECT_EQ(after({"{'rows':'text'}"}), "invalid_page");
  EXPECT_EQ(after({"{'dispatchId':'ctx_9'}"}), "source_mismatch");
  EXPECT_EQ(after({"{'sourceIdentity':'a','rows':[1],'cursor':'c'}", "{'sourceIdentity':'b'}"}), "source_changed");
  EXPECT_EQ(after({"{'rows':[1],'cursor':'c'}", "{'rows':[1],'cursor':'c'}"}), "cursor_loop");
  EXPECT_EQ(after({"{'rows':[1],'cursor':'" + std::string(20000, 'c') + "'}"}), "invalid_argv");
}

}  // namespace
}  // namespace plugboard::test
