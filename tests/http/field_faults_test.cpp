#include <algorithm>
#include <csignal>

#include <boost/algorithm/string/replace.hpp>

#include "support/served.hpp"

// What goes wrong in the field, met in every dialect and behind the tunnel.
namespace plugboard::test {
namespace {

int number_after(const std::string& label, const std::string& text) {
  return std::stoi(text.substr(text.find(label) + label.size()));
}

class FieldFaults : public Served, public ::testing::WithParamInterface<std::string> {
 protected:
  static bool is_one_of(const Words& kinds) { return std::ranges::count(kinds, GetParam()) > 0; }
  static bool is_tunnelled() { return GetParam() == "tunnel"; }
  static bool has_tools() { return dialect_has_tools(GetParam()); }
  static bool is_framed() { return is_one_of({"ora-ipc", "ora"}); }
  static bool is_ended_at_timeout() { return is_one_of({"webcodex", "executa"}); }
  static bool skips_bad_lines() { return is_one_of({"executa", "acp", "tunnel", "mcp"}); }

  // Starts a plugin whose "act" does `steps`, and whose "say" only answers. "ECHO" is the step that answers.
  std::string start_acting(const std::string& steps, const std::string& more_toml = "") {
    const std::string echo = R"({"reply": {"text": "${params.text}"}})";
    std::string script = has_tools()
                             ? R"({"tools": [{"name": "say", "do": ECHO}, {"name": "act", "do": [)" + steps + "]}]}"
                             : R"({"on": [{"method": "say", "do": ECHO}, {"method": "act", "do": [)" + steps + "]}]}";
    boost::replace_all(script, "ECHO", echo);
    const std::string id = "p" + std::to_string(plugins_++);
    Words command{"plugboard-mock", is_tunnelled() ? "acp" : GetParam(), data.write(id + ".jsonc", script)};
    if (is_tunnelled()) command.insert(command.begin(), {"plugboard-tunnel", "--"});
    data.add(id, is_tunnelled() ? "ora-ipc" : GetParam(), command, (has_tools() ? "" : "kind = 'agent'\n") + more_toml);
    return start(id);
  }

  HttpClient begin(const std::string& instance, const std::string& name, const std::string& value = R"("hello")") {
    const std::string params = R"({"text":)" + value + "}";
    if (has_tools()) return begin_post(instance + "/call", R"({"tool":")" + name + R"(","arguments":)" + params + "}");
    const std::string message = R"({"method":")" + name + R"(","params":)" + params + "}";
    return is_framed() ? begin_post(instance + "/invoke", message)
                       : begin_post(instance + "/forward", R"({"message":)" + message + "}");
  }
  Answer act(const std::string& steps, const std::string& value = R"("hello")") {
    return begin(start_acting(steps), "act", value).receive();
  }
  static void expect_echo(const Answer& answer, const std::string& value = R"("hello")") {
    EXPECT_TRUE(answer.status == 200 && contains(answer.body, R"("text":)" + value)) << answer.body.substr(0, 600);
  }
  static void expect_failure(const Answer& answer, const std::string& cause) {
    EXPECT_EQ(answer.status, 502);
    EXPECT_CONTAINS(answer.body.substr(0, 2000), cause);
  }

  // The sanitizers reserve terabytes of address space.
  void cap_memory() {
    if (!server) serve();
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    limit_process(server->pid(), Resource::address_space, 400 << 20);
#endif
  }

 private:
  int plugins_ = 0;
};

INSTANTIATE_TEST_SUITE_P(, FieldFaults, ::testing::ValuesIn(every_dialect({"tunnel"})), param_as_name);

TEST_P(FieldFaults, ALogLineOnStdoutIsSkippedOrQuoted) {
  const Answer answer = act(R"({"raw": "Loading...\n"}, ECHO)");
  if (skips_bad_lines()) {
    expect_echo(answer);
  } else {
    expect_failure(answer, "Load");
  }
}

TEST_P(FieldFaults, AByteOrderMarkIsNeverDroppedInSilence) {
  expect_failure(act(R"({"damage": {"prefix": {"hex": "ef bb bf"}}}, ECHO)"), "byte order mark");
}

TEST_P(FieldFaults, CrLfIsRead) { expect_echo(act(R"({"damage": {"suffix": "\r"}}, ECHO)")); }

TEST_P(FieldFaults, TextArrivesWholeHoweverItIsSplit) {
  const std::string text = "\"é界😀\u2028\u2029\"";
  expect_echo(act(R"({"damage": {"split": 1}}, ECHO)", text), text);
}

TEST_P(FieldFaults, ALoneSurrogatePassesUnlessTheDialectsOwnHostRefusesIt) {
  const Answer answer = act(R"({"damage": {"replace": ["\"hello\"", "\"\\ud83d\""]}}, ECHO)");
  if (is_one_of({"ora", "webcodex"})) {
    expect_failure(answer, "surrogate");
  } else {
    expect_echo(answer, R"("\ud83d")");
  }
}

TEST_P(FieldFaults, InvalidUtf8FailsItsCallWithItsOffset) {
  const Answer answer = act(R"({"damage": {"replace": ["hello", {"hex": "e9"}]}}, ECHO)");
  expect_failure(answer, "UTF-8");
  EXPECT_CONTAINS(answer.body, "at byte");
  EXPECT_LACKS(answer.body, "\xe9");
}

TEST_P(FieldFaults, AMessageOver64KbPasses) {
  expect_echo(act(R"({"reply": {"text": "${params.text|fill}"}})", "200000"), '"' + std::string(200'000, 'x') + '"');
}

TEST_P(FieldFaults, DigitsAreNotRounded) { expect_echo(act("ECHO", "9007199254740993"), "9007199254740993"); }

TEST_P(FieldFaults, AReplyBeforeTheExitIsDelivered) { expect_echo(act(R"(ECHO, {"exit": 0})")); }

TEST_P(FieldFaults, OutputWithNoEndFailsOnlyItsPlugin) {
  cap_memory();
  const std::string other = start_acting("ECHO");
  HttpClient flooded =
      begin(start_acting(R"({"repeat": 1000, "do": {"raw": {"repeat": 1000000, "text": "x"}}})"), "act");
  expect_echo(begin(other, "say").receive());
  EXPECT_EQ(flooded.receive().status, 502);
  expect_echo(begin(other, "say").receive());
}

TEST_P(FieldFaults, StderrIsDrainedIntoABoundedLog) {
  cap_memory();
  const std::string instance = start_acting(R"({"repeat": 200, "do": {"log": {"repeat": 100000, "text": "x"}}}, ECHO)");
  expect_echo(begin(instance, "act").receive());
  EXPECT_LT(logs(instance).size(), 70'000);
}

TEST_P(FieldFaults, ADescendantThatHoldsThePipeGoesWithItsPlugin) {
  const std::string instance = start_acting(R"("leave-child", {"log": "child=${state.child}"}, {"exit": 3})");
  const Answer answer = begin(instance, "act").receive();
  expect_failure(answer, "status 3");
  // Behind the tunnel, the group is the tunnel's.
  if (is_tunnelled()) post(instance + "/stop");
  EXPECT_TRUE(ends(number_after("child=", answer.body)));
}

TEST_P(FieldFaults, NothingOutlivesAKilledHost) {
  const std::string instance = start_acting(
      R"("leave-child", "ignore-sigterm", "stop-reading", {"reply": {"text": "pid=${pid} child=${state.child}"}})");
  const std::string body = begin(instance, "act").receive().body;
  const int leader = pid_of(instance);
  server->signal(process::signals::kKill);
  EXPECT_TRUE(ends(leader));
  EXPECT_TRUE(ends(number_after("pid=", body)));
  EXPECT_TRUE(ends(number_after("child=", body)));
  server.reset();
}

TEST_P(FieldFaults, ASlowCallFailsAloneWhereTheDialectAllows) {
  const std::string instance = start_acting(R"("hang")", "timeouts = {start = 60, call = 2}\nrestart = {max = 0}");
  EXPECT_EQ(summary(begin(instance, "act").receive()), "504 plugin_timeout outcome_unknown");
  const Answer next = begin(instance, "say").receive();
  if (is_ended_at_timeout()) {
    EXPECT_EQ(text_at(next.body, "error.outcome"), "not_started");
  } else {
    expect_echo(next);
  }
}

TEST_P(FieldFaults, ALateReplyIsDroppedOrItsProcessIsGone) {
  const std::string instance =
      start_acting(R"({"damage": {"late": true}}, ECHO)", "timeouts = {start = 60, call = 2}\nrestart = {max = 0}");
  const int pid = pid_of(instance);
  EXPECT_EQ(begin(instance, "act", R"("late")").receive().status, 504);
  if (is_ended_at_timeout()) {
    EXPECT_TRUE(ends(pid));
    return;
  }
  // The late reply follows the first of these.
  expect_echo(begin(instance, "say").receive());
  expect_echo(begin(instance, "say").receive());
}

TEST_P(FieldFaults, LargeCallsThatOverlapNeitherBlockNorMix) {
  const std::string instance = start_acting("ECHO");
  // Its dialect takes one call at a time, of at most 64 KiB.
  const std::string fillings = is_one_of({"webcodex"}) ? "a" : "abcdef";
  const auto value = [](char filling) {
    return '"' + std::string(is_one_of({"webcodex"}) ? 60'000 : 300'000, filling) + '"';
  };
  std::vector<HttpClient> open;
  for (const char filling : fillings) open.push_back(begin(instance, "say", value(filling)));
  for (std::size_t i = 0; i < open.size(); ++i) expect_echo(open[i].receive(), value(fillings[i]));
}

TEST_P(FieldFaults, AProcessIsReapedBeforeItsExitIsReported) {
  const std::string body = act(R"({"log": "pid=${pid}"}, {"exit": 3})").body;
  EXPECT_FALSE(std::filesystem::exists("/proc/" + std::to_string(number_after("pid=", body))));
}

TEST_P(FieldFaults, TheStartDeadlineIsThePluginsOwn) {
  data.add("own", is_tunnelled() ? "acp" : GetParam(), {"plugboard-mock", "acp", "--fault=silent"},
           "timeouts.start = 0.25");
  // The tunnel shakes hands without its agent, and has an option of its own for that.
  data.add("outer", "ora-ipc",
           {"plugboard-tunnel", "--start-timeout=0.25", "--", "plugboard-mock", "acp", "--fault=silent"});
  const Answer answer = is_tunnelled() ? post(start("outer") + "/connect") : try_start("own");
  EXPECT_EQ(answer.status, 504);
  EXPECT_CONTAINS(answer.body, "within 0.25 s");
}

TEST_P(FieldFaults, ARefusedRequestNeverReachesThePlugin) {
  serve({"--max-body-bytes", "100000"});
  const std::string instance = start_acting(R"({"exit": 1})");
  EXPECT_EQ(begin(instance, "act", '"' + std::string(200'000, 'x') + '"').receive().status, 413);
  for (const std::string& value :
       {std::string(200, '[') + std::string(200, ']'), std::string("\"\xe9\""), std::string("}")})
    EXPECT_EQ(begin(instance, "act", value).receive().status, 400) << value;
  expect_echo(begin(instance, "say").receive());
}

}  // namespace
}  // namespace plugboard::test
