#include "plugboard/conformance/rules/host/calls.hpp"

#include <fmt/core.h>

#include "plugboard/conformance/rules/host/suite.hpp"

namespace plugboard::conformance::host {
namespace {

using Mock = HostProbe::Mock;

Verdict invokes(HostProbe& host) {
  const std::string instance = host.start(Mock());
  const auto echoed = host.invoke(instance, "echo", R"({"n":1})");
  const auto [id, request, result] = echoed.json().pick("instanceId", "requestId", "result");
  return echoed.expect(id.equals(instance.substr(1)) && request.is_string() && result["n"].integer() == 1);
}

// The mock exits on a message that the dialect forbids.
Verdict keeps_params_legal(HostProbe& host, std::string_view params) {
  const std::string instance = host.start(Mock());
  host.invoke(instance, "ping", params);
  return host.still_serves(instance);
}

Verdict passes_error_on(HostProbe& host) {
  const std::string instance = host.start(doing(R"({"fail": "no luck"})"));
  const auto failed = host.invoke(instance, "go");
  if (failed.call->body.find("no luck") == std::string::npos) return failed.failure();
  return host.still_serves(instance);
}

Verdict carries_large_messages(HostProbe& host) {
  std::string text;
  while (text.size() < 1'000'000) text += "é会😀";
  const auto echoed = host.invoke(host.start(Mock()), "echo", fmt::format(R"({{"text":"{}"}})", text));
  return echoed.expect(echoed.json()["result"]["text"].equals(text));
}

// Whichever call comes first waits for the other, and is answered last.
Verdict overlaps_calls(HostProbe& host) {
  const std::string instance =
      host.start(doing(R"([{"add": {"calls": 1}}, {"wait": {"state.calls": 2}}, {"reply": "${params.n}"}])"));
  const auto first = host.begin_invoke(instance, "go", R"({"n":1})");
  const auto second = host.invoke(instance, "go", R"({"n":2})");
  if (second.json()["result"].integer() != 2) return second.failure();
  return host.finish(first).expect(first.json()["result"].integer() == 1);
}

Verdict isolates_plugins(HostProbe& host) {
  host.add("other", {});
  const std::string stuck = host.start(Mock{.script = doing(R"("hang")").script, .is_recorded = true});
  const std::string other = host.start("other");
  const auto open = host.begin_invoke(stuck, "go");
  const auto has_reached_plugin = [&] {
    const auto recorded = host.recording("mock");
    return recorded && recorded->text().find(R"("go")") != std::string::npos;
  };
  host.poll_until(has_reached_plugin, host.options().timeout);
  if (Verdict served = host.still_serves(other); served.status != Status::pass) return served;
  return expect(!open.call->is_over, "the other plugin was served only once the stuck call had ended");
}

Verdict takes_quick_replies(HostProbe& host) {
  const std::string instance = host.start(Mock());
  for (int call = 0; call < 100; ++call) {
    if (Verdict served = host.still_serves(instance); served.status != Status::pass) return served;
  }
  return pass();
}

Verdict survives_deadline(HostProbe& host) {
  const std::string instance =
      host.start(Mock{R"({"on": [{"method": "go", "do": "hang"}, {"method": "pid", "reply": "${pid}"}]})"});
  const auto before = host.invoke(instance, "pid");
  host.finish(host.begin_invoke(instance, "go"), kDeadlinePatience);
  const auto after = host.invoke(instance, "pid");
  return after.expect(after.succeeded() && same_value(after.json()["result"], before.json()["result"]));
}

}  // namespace

Mock doing(std::string_view steps) { return {fmt::format(R"({{"on": [{{"method": "go", "do": {}}}]}})", steps)}; }

Verdict fails_call(HostProbe& host, std::string_view steps, int patience) {
  const auto answered = host.finish(host.begin_invoke(host.start(doing(steps)), "go"), patience);
  return answered.expect(!answered.succeeded());
}

common::Rules call_rules() {
  return {
      {.id = kInvokes,
       .level = Level::must,
       .requirement = "/invoke is answered with {instanceId, requestId, result}",
       .usual_cause = "the plugin's result is returned bare",
       .fix = "wrap it in that object",
       .broken_by = "bare-results",
       .after = kStarts,
       .check = invokes},
      {.id = "host/invoke/without-params",
       .level = Level::must,
       .requirement = "an /invoke with no params reaches the plugin with none, or with {}",
       .usual_cause = R"(it is sent as "params": null, on which plugins exit)",
       .fix = "leave the member out",
       .broken_by = "sends-null-params",
       .after = kInvokes,
       .check = [](HostProbe& host) { return keeps_params_legal(host, ""); }},
      {.id = "host/invoke/array-params",
       .level = Level::must,
       .requirement = "params that are not an object never reach the plugin, which would exit",
       .usual_cause = "the body is passed on unchecked",
       .fix = "answer 400",
       .broken_by = "sends-array-params",
       .after = kInvokes,
       .check = [](HostProbe& host) { return keeps_params_legal(host, "[1]"); }},
      {.id = "host/invoke/plugin-error",
       .level = Level::must,
       .requirement = "a plugin's error reaches the caller, and the instance goes on",
       .usual_cause = "it comes out as a null result, or ends the instance",
       .fix = "answer with a failure that quotes the plugin's message",
       .broken_by = "swallows-errors",
       .after = kInvokes,
       .check = passes_error_on},
      {.id = "host/invoke/large-messages",
       .level = Level::must,
       .requirement = "a megabyte of text outside ASCII goes both ways unchanged",
       .usual_cause = "a read is taken for a whole frame, or is decoded on its own",
       .fix = "gather bytes until the frame is whole, and only then decode",
       .broken_by = "small-messages-only",
       .after = kInvokes,
       .check = carries_large_messages},
      {.id = "host/invoke/overlapping-calls",
       .level = Level::must,
       .requirement = "calls to one plugin overlap, and each gets its own answer",
       .usual_cause = "a lock is held for the length of a call",
       .fix = "keep the open calls in a map by id, and hold no lock while waiting",
       .broken_by = "one-call-at-a-time",
       .after = kInvokes,
       .check = overlaps_calls},
      {.id = "host/invoke/isolation",
       .level = Level::must,
       .requirement = "a plugin that is stuck does not hold up another",
       .usual_cause = "one lock covers all plugins",
       .fix = "keep each instance's state apart",
       .broken_by = "one-plugin-at-a-time",
       .after = kInvokes,
       .check = isolates_plugins},
      {.id = "host/invoke/deadline",
       .level = Level::should,
       .requirement = "a call that is never answered fails within a minute",
       .usual_cause = "calls have no deadline",
       .fix = "fail it after 30 s, and drop the late reply",
       .broken_by = "no-call-deadline",
       .after = kInvokes,
       .check = [](HostProbe& host) { return fails_call(host, R"("hang")", kDeadlinePatience); }},
      {.id = "host/invoke/slow-call-fails-alone",
       .level = Level::should,
       .requirement = "the same process goes on serving after a call has run out of time",
       .usual_cause = "a deadline kills or restarts the plugin, and its other work is lost",
       .fix = "fail only that call",
       .broken_by = "kills-on-deadline",
       .after = "host/invoke/deadline",
       .check = survives_deadline},
      {.id = "host/invoke/quick-replies",
       .level = Level::must,
       .requirement = "a reply is matched to its call however soon it comes",
       .usual_cause = "the id is recorded after the request has been written",
       .fix = "record the call first, then write",
       .broken_by = "registers-late",
       .after = kInvokes,
       .check = takes_quick_replies},
  };
}

}  // namespace plugboard::conformance::host
