#include "plugboard/conformance/rules/common/tool_calls.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "plugboard/conformance/frame_diagnosis.hpp"
#include "plugboard/conformance/json_subset.hpp"
#include "plugboard/conformance/log_lines.hpp"
#include "plugboard/conformance/machine.hpp"
#include "plugboard/conformance/samples/samples.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::common {
namespace {

using wire::JsonView;

// The words of an answer that is no success.
std::string complaint_in(const Message& reply) {
  if (reply.error.present())
    return fmt::format("error {} {}", reply.error["code"].raw(), wire::quote(reply.error["message"].string(), 100));
  const std::vector<JsonView> content = reply.result["content"].elements();
  const JsonView text = content.empty() ? reply.result["error"] : content.front()["text"];
  return text.is_string() ? wire::quote(text.string(), 100) : reply.describe_answer();
}

void look_for_exception(Probe& plugin, const SafeCall& call, const Message& reply) {
  const std::string_view code = plugin.run_context().suite.traits.exception_finding;
  if (code.empty() || !reply.is_error(wire::error_codes::kInternalError)) return;
  const LogLines log = plugin.traceback_of_request();
  if (log.empty() || machine_trouble(final_output_in(log))) return;
  const std::string message = fmt::format("{} got {}{}", describe_call(call), complaint_in(reply), quote_headline(log));
  plugin.record({.finding = {code, message, std::nullopt, signs::kToolThrew}, .log = log, .about = reply.as_culprit()});
}

void note_success(ToolRecord& tool, const SafeCall& call, Duration took) {
  if (!tool.good_call) {
    tool.good_call = call;
    tool.good_call_time = took;
  }
  if (took >= kLastingTime && (!tool.lasting_call || took < tool.lasting_call_time)) {
    tool.lasting_call = call;
    tool.lasting_call_time = took;
  }
}

// A schema may give 200 calls. A slow tool gets the first two, which have the fewest and the most arguments, and then
// only as many as its share of the time allows. One that waits for what the machine lacks has a smaller share.
// True if this call is left out, which the ledger then counts.
bool leave_out_if_slow(Probe& plugin, const SafeCall& call) {
  bool has_had_its_time = false;
  plugin.ledger().change_tool(call.method, [&](ToolRecord& tool) {
    const bool is_in_vain = !tool.good_call && machine_trouble(tool.trouble);
    const Duration share = is_in_vain ? plugin.options().timeout / 10 : plugin.options().timeout;
    has_had_its_time =
        call.is_generated && tool.calls >= 2 && tool.longest_call >= kLastingTime && tool.total_time > share;
    if (has_had_its_time) ++tool.calls_left_out;
  });
  return has_had_its_time;
}

void make_and_note(Probe& plugin, const SafeCall& call) {
  auto& conversation = plugin.conversation<Conversation>();
  plugin.ledger().change_tool(call.method, [](ToolRecord& tool) { ++tool.calls; });
  const std::size_t asked_before = plugin.requests_received().size();
  const auto started = Clock::now();
  const Message& reply = conversation.make_call(plugin, call);
  const bool has_succeeded = conversation.has_succeeded(reply);
  const std::string complaint = has_succeeded ? "" : plugin.redacted(fail(complaint_in(reply))).message;
  plugin.ledger().change_tool(call.method, [&](ToolRecord& tool) {
    const Duration took = Clock::now() - started;
    tool.longest_call = std::max(tool.longest_call, took);
    tool.total_time += took;
    if (has_succeeded) note_success(tool, call, took);
    if (tool.trouble.empty()) tool.trouble = complaint;
    if (plugin.requests_received().size() > asked_before && !tool.calling_back) tool.calling_back = call;
  });
  look_for_exception(plugin, call, reply);
  if (call.expect.empty()) return;
  plugin.saw(kCallWithExpect);
  const auto difference = reply.result.present() ? find_difference(reply.result, JsonView(call.expect), "result")
                                                 : "the answer is " + reply.describe_answer();
  if (difference)
    plugin.observe({kCallsExpected, fmt::format("for {}, {}", describe_call(call), *difference)}, reply, reply.result);
}

SafeCall with_argument(SafeCall call, JsonView name, std::string_view value) {
  wire::ObjectWriter arguments;
  for (const auto& [key, other] : JsonView(call.params).members()) {
    if (!same_value(key, name)) arguments.json(key.string(), other.raw());
  }
  call.params = arguments.json(name.string(), value).finish();
  return call;
}

class CallRound {
 public:
  explicit CallRound(std::vector<SafeCall> calls) : calls_(std::move(calls)) {}

  Verdict run(Probe& plugin) {
    if (calls_.empty()) return skip("there is nothing to call");
    Interrupted first;
    try {
      return go_on(plugin);
    } catch (const Interrupted& interrupted) {
      first = interrupted;
    }
    constexpr std::size_t kMostInFull = 4;
    std::vector<std::string> others;
    while (has_broken_one_ && advance_to_next_call()) {
      has_broken_one_ = false;
      const Verdict verdict = plugin.start_over([this](Probe& fresh) { return go_on(fresh); });
      if (!has_broken_one_ || verdict.ending == Ending::none) continue;
      // A finding is reported by its own rule.
      if (first.finding) {
        first = {verdict};
      } else {
        others.push_back(others.size() < kMostInFull ? verdict.message : "for " + wire::quote(calls_[next_].method));
      }
    }
    if (!others.empty()) first.verdict.message += fmt::format(". Also {}", fmt::join(others, ". Also "));
    first.verdict.has_workaround = true;
    throw Interrupted(first);
  }

 private:
  // Skips the calls of broken tools. False if no other is left.
  bool advance_to_next_call() {
    while (next_ < calls_.size() && broken_.contains(calls_[next_].method)) ++next_;
    return next_ < calls_.size();
  }

  Verdict go_on(Probe& plugin) {
    plugin.open();
    for (; advance_to_next_call(); ++next_) {
      const SafeCall& call = calls_[next_];
      try {
        if (!leave_out_if_slow(plugin, call)) make_and_note(plugin, call);
        // An exit just after an answer must not be put down to the next tool.
        const bool is_last = next_ + 1 == calls_.size() || calls_[next_ + 1].method != call.method;
        if (is_last && !plugin.idle_is_shutdown()) plugin.round_trip();
      } catch (Interrupted& interrupted) {
        if (!plugin.is_opening()) note_broken(plugin, call, interrupted.verdict);
        throw;
      }
    }
    plugin.finish();
    return pass();
  }

  void note_broken(Probe& plugin, const SafeCall& call, Verdict& failure) {
    failure.message.insert(0, fmt::format("for {}, ", describe_call(call)));
    broken_.insert(call.method);
    has_broken_one_ = true;
    plugin.ledger().change_tool(call.method, [](ToolRecord& tool) {
      tool.is_broken = true;
      if (tool.trouble.empty()) tool.trouble = "a call got no proper answer";
    });
  }

  std::vector<SafeCall> calls_;
  std::size_t next_ = 0;
  std::set<std::string> broken_;
  bool has_broken_one_ = false;  // On the present process.
};

}  // namespace

void declare_tools(Probe& plugin, JsonView tools) {
  for (const JsonView tool : tools.elements()) plugin.ledger().change_tool(tool["name"].string(), [](ToolRecord&) {});
}

void declare_uncallable(Probe& plugin, const std::string& tool, const std::string& reason) {
  plugin.ledger().change_tool(tool, [&](ToolRecord& record) {
    if (record.calls == 0) record.trouble = reason;
  });
}

bool is_known_to_be_unreadable(const Probe& plugin, std::string_view text) {
  return (plugin.ledger().has(kNonAsciiText) && wire::count_characters(text) < text.size()) ||
         (plugin.ledger().has(kNoOtherLineEnds) && text.find("\u2028") != std::string_view::npos);
}

std::vector<SafeCall> allowed_calls(Probe& plugin, JsonView tools) {
  std::vector<SafeCall> calls = plugin.options().calls.value_or(std::vector<SafeCall>());
  const std::map<std::string, ToolRecord> declared = plugin.ledger().tools();
  for (SafeCall& call : calls) {
    if (call.params.empty()) call.params = "{}";
    if (!declared.contains(call.method))
      throw CannotRun(fmt::format("--calls lists {}, which is none of the plugin's tools", wire::quote(call.method)));
  }
  if (!plugin.options().exercise) return calls;
  for (const JsonView tool : tools.elements()) {
    const std::string name = tool["name"].string();
    Samples samples = samples_for(tool["inputSchema"]);
    std::erase_if(samples, [&](const std::string& sample) {
      return !JsonView(sample).is_object() || is_known_to_be_unreadable(plugin, sample);
    });
    if (samples.empty()) declare_uncallable(plugin, name, "no arguments could be made for its schema; use --calls");
    for (std::string& sample : samples)
      calls.push_back({.method = name, .params = std::move(sample), .is_generated = true});
  }
  return calls;
}

Verdict make_allowed_calls(Probe& plugin) {
  plugin.open();
  return CallRound(plugin.conversation<Conversation>().allowed_calls(plugin)).run(plugin);
}

std::vector<SafeCall> good_calls_with(const Probe& plugin, JsonView tools, Ids types, std::string_view value) {
  const std::map<std::string, ToolRecord> records = plugin.ledger().tools();
  std::vector<SafeCall> calls;
  for (const JsonView tool : tools.elements()) {
    const auto record = records.find(tool["name"].string());
    if (record == records.end() || !record->second.good_call || record->second.is_broken) continue;
    for (const auto& [name, schema] : tool["inputSchema"]["properties"].members()) {
      if (std::ranges::count(types, schema["type"].string()) > 0)
        calls.push_back(with_argument(*record->second.good_call, name, value));
    }
  }
  return calls;
}

std::string describe_call(const SafeCall& call) {
  return fmt::format("the call of {} with {}", wire::quote(call.method),
                     call.params.empty() ? "no params" : wire::printable(call.params, 200));
}

std::optional<std::string> listed_answer(const Probe& plugin, const Message& request) {
  for (const ReverseReply& reply : plugin.options().reverse) {
    if (!request.method.equals(reply.method)) continue;
    if (!reply.params.empty() && find_difference(request.params, JsonView(reply.params), "params")) continue;
    plugin.ledger().note(reply.method);
    if (reply.is_error) return wire::encode_error(request.id.raw(), reply.json);
    return wire::encode_result(request.id.raw(), reply.json);
  }
  return std::nullopt;
}

}  // namespace plugboard::conformance::common
