#include "plugboard/mocks/script.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "plugboard/mocks/damage.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::mocks {
namespace {

using Words = std::vector<std::string_view>;

struct Verb {
  std::string_view word;
  Action action;
  void (*check)(const Config&) = nullptr;  // Null for a step that is a bare string.
  Words options = {};
};

void check_string(const Config& value) {
  value.expect(wire::JsonKind::string);
  check_value(value);
}

void check_object(const Config& value) {
  value.expect(wire::JsonKind::object);
  check_value(value);
}

void check_number(const Config& value) {
  if (value.json().is_string() && value.string().starts_with("${")) return check_value(value);
  if (value.json().number().value_or(-1) < 0) value.fail("must be a number from 0 up, or a ${reference} to one");
}

void check_signal(const Config& value) { std::ignore = value.choice({"SIGKILL", "SIGSEGV", "SIGABRT", "SIGTERM"}); }

const std::vector<Verb>& verbs() {
  static const std::vector<Verb> all{
      {"reply", Action::reply, check_value},
      {"fail", Action::fail, check_value},
      {"notify", Action::notify, check_string, {"with"}},
      {"call", Action::call, check_string, {"with"}},
      {"deliver", Action::deliver, check_string, {"with"}},
      {"say", Action::say, check_string},
      {"update", Action::update, check_value},
      {"ask", Action::ask, check_value},
      {"request", Action::request, check_string, {"with"}},
      {"send", Action::send, check_value},
      {"payload", Action::payload, check_bytes},
      {"raw", Action::raw, check_bytes},
      {"log", Action::log, check_bytes},
      {"damage", Action::damage, check_damage},
      {"if", Action::branch, check_condition, {"then", "else"}},
      {"repeat", Action::repeat, check_number, {"do"}},
      {"each", Action::each, check_value, {"do"}},
      {"set", Action::set, check_object},
      {"add", Action::add, check_object},
      {"append", Action::append, check_object},
      {"delay", Action::delay, check_number},
      {"wait", Action::wait, check_condition},
      {"interrupt", Action::interrupt, check_condition, {"do"}},
      {"expect", Action::expect, check_condition},
      {"exit", Action::exit, check_number},
      {"crash", Action::crash, check_signal},
      {"next", Action::next},
      {"hang", Action::hang},
      {"freeze", Action::freeze},
      {"stop-reading", Action::stop_reading},
      {"close-stdin", Action::close_stdin},
      {"close-stdout", Action::close_stdout},
      {"ignore-sigterm", Action::ignore_sigterm},
      {"leave-child", Action::leave_child},
      {"lock-out-copies", Action::lock_out_copies},
      {"buffer-output", Action::buffer_output},
      {"forget-partial-input", Action::forget_partial_input},
      {"forget-joined-input", Action::forget_joined_input},
      {"decode-each-read", Action::decode_each_read},
  };
  return all;
}

Words words_of(bool bare) {
  Words words;
  for (const Verb& verb : verbs()) {
    if ((verb.check == nullptr) == bare) words.push_back(verb.word);
  }
  return words;
}

Words joined(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::vector<Step> read_steps(const Config& steps);

// `sibling_keys` are the keys that may stand beside the step's own, as when a handler holds its one step itself.
Step read_step(const Config& step, const Words& sibling_keys = {}) {
  if (step.json().is_string()) {
    const Words bare = words_of(/*bare=*/true);
    const std::string_view word = bare[step.choice(bare)];
    return {std::ranges::find(verbs(), word, &Verb::word)->action, step};
  }
  if (!step.json().is_object()) step.fail(R"(must be a step, such as {"reply": 1} or "hang")");
  const auto verb =
      std::ranges::find_if(verbs(), [&](const Verb& each) { return each.check && step.json()[each.word].present(); });
  if (verb == verbs().end()) {
    step.allow_only(joined(joined(words_of(/*bare=*/false), sibling_keys), {"with", "then", "else", "do"}));
    step.fail(R"(has no step in it, such as "reply")");
  }
  for (const Verb& other : verbs()) {
    if (&other != &*verb && step.json()[other.word].present()) {
      step.fail(fmt::format(R"(has both "{}" and "{}"; write them as two steps in a list)", verb->word, other.word));
    }
  }
  step.allow_only(joined(joined({verb->word}, verb->options), sibling_keys));
  verb->check(step[verb->word]);
  check_value(step["with"]);
  return {verb->action, step[verb->word], step["with"].json(), read_steps(step["then"] ? step["then"] : step["do"]),
          read_steps(step["else"])};
}

std::vector<Step> read_steps(const Config& steps) {
  if (steps && !steps.json().is_array()) return {read_step(steps)};
  std::vector<Step> all;
  for (const Config& step : steps.elements()) all.push_back(read_step(step));
  return all;
}

void collect_notifications(const std::vector<Step>& steps, std::set<std::string>& names) {
  for (const Step& step : steps) {
    if (step.action == Action::notify) names.insert(step.value.string());
    collect_notifications(step.body, names);
    collect_notifications(step.otherwise, names);
  }
}

// The steps of a handler or a tool: those under "do", or the one that stands beside its `own` keys.
std::vector<Step> read_body(const Config& source, const Words& own) {
  source.expect(wire::JsonKind::object);
  const bool step_has_own_do = source["repeat"] || source["each"] || source["interrupt"];
  if (!source["do"] || step_has_own_do) return {read_step(source, own)};
  source.allow_only(joined(own, {"do"}));
  return read_steps(source["do"]);
}

void read_tool(const Config& source, Script& script) {
  const Words own{"name",         "title",       "description", "inputSchema",
                  "outputSchema", "annotations", "parameters",  "timeout"};
  const std::string name = source["name"].string();
  script.handlers.push_back({.methods = {"@tool:" + name}, .steps = read_body(source, own)});
  wire::ObjectWriter declared;
  for (const std::string_view key : own) declared.json(key, source.json()[key].raw());
  script.tools.emplace_back(name, declared.finish());
}

Handler read_handler(const Config& source) {
  Handler handler{{}, source["params"].json(), source["when"].json()};
  handler.steps = read_body(source, {"method", "params", "when", "times", "expected", "first"});
  const Config method = source["method"];
  handler.methods = method.json().is_array() ? method.arguments() : std::vector{method.argument()};
  check_pattern(source["params"]);
  if (source["when"]) check_condition(source["when"]);
  handler.goes_first = source["first"].boolean_or(false);
  if (source["times"]) handler.times = source["times"].integer(1, INT64_MAX);
  if (source["expected"]) handler.expected = source["expected"].integer(0, INT64_MAX);
  return handler;
}

}  // namespace

Script Script::read(const Config& source) {
  source.expect(wire::JsonKind::object);
  if (source["version"] && source["version"].integer(1, INT64_MAX) > kScriptVersion) {
    source["version"].fail(
        fmt::format("is newer than this program, which reads scripts up to version {}", kScriptVersion));
  }
  source.allow_only({"version", "about", "state", "damage", "tools", "on", "start", "eof", "badInput", "blankLine",
                     "strayResponse", "otherwise", "files"});
  std::ignore = source["state"].members();  // Throws if it is no object.
  if (source["damage"]) check_damage(source["damage"]);

  Script script{source};
  for (const Config& handler : source["on"].elements()) script.handlers.push_back(read_handler(handler));
  for (const Config& tool : source["tools"].elements()) read_tool(tool, script);
  for (const std::string_view event :
       {kOnStart, kOnEof, kOnBadInput, kOnBlankLine, kOnStrayResponse, kOnUnknownMethod}) {
    if (const Config steps = source[event.substr(1)]) {
      script.handlers.push_back({.methods = {std::string(event)}, .steps = read_steps(steps)});
    }
  }
  return script;
}

std::map<std::string, std::string> declarations(const std::vector<Script>& scripts) {
  std::map<std::string, std::string> tools;
  std::set<std::string> methods;
  std::set<std::string> emits;
  for (const Script& script : scripts) {
    tools.insert(script.tools.begin(), script.tools.end());
    for (const Handler& handler : script.handlers) {
      if (!handler.only_delivered) methods.insert(handler.methods.begin(), handler.methods.end());
      collect_notifications(handler.steps, emits);
    }
  }
  std::erase_if(methods, [&](const std::string& name) {
    return name.find_first_of("@*") != std::string::npos || name.starts_with("ora/") || emits.contains(name);
  });
  const auto as_json = [](const std::set<std::string>& names) {
    wire::ArrayWriter list;
    for (const std::string& name : names) list.string(name);
    return list.finish();
  };
  wire::ArrayWriter tool_list;
  for (const auto& [name, json] : tools) tool_list.json(json);
  return {{"tools", tool_list.finish()}, {"methods", as_json(methods)}, {"emits", as_json(emits)}};
}

}  // namespace plugboard::mocks
