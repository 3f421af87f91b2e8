#include <fmt/core.h>

#include "plugboard/conformance/rules/host/host_probe.hpp"
#include "plugboard/conformance/rules/host/suite.hpp"

namespace plugboard::conformance::host {
namespace {

using Mock = HostProbe::Mock;

// The pause splits it even for a host that reads ahead.
constexpr std::string_view kSplitReply =
    R"([{"damage": {"split": 1, "cut": 4}}, {"reply": "done"}, {"delay": 0.1}, {"raw": "ne\"}"}])";
constexpr std::string_view kStrayReply =
    R"([{"payload": "{\"jsonrpc\":\"2.0\",\"id\":\"h:999\",\"result\":1}"}, {"reply": "done"}])";
constexpr std::string_view kLatin1Reply = R"([{"damage": {"replace": ["?", {"hex": "fc"}]}}, {"reply": "Z?rich"}])";

// A plugin whose method "go" has these steps.
Mock doing(std::string_view steps) { return {fmt::format(R"({{"on": [{{"method": "go", "do": {}}}]}})", steps)}; }

Verdict invokes(HostProbe& host) {
  const std::string instance = host.start(Mock());
  const auto echoed = host.invoke(instance, "echo", R"({"n":1})");
  const auto [id, request, result] = echoed.json().pick("instanceId", "requestId", "result");
  return echoed.expect(id.equals(instance.substr(1)) && request.is_string() && result["n"].integer() == 1);
}

// The steps end with the reply "done".
Verdict delivers(HostProbe& host, std::string_view steps) {
  const auto answered = host.invoke(host.start(doing(steps)), "go");
  return answered.expect(answered.json()["result"].equals("done"));
}

Verdict fails_call(HostProbe& host, std::string_view steps, int patience = 1) {
  const auto answered = host.finish(host.begin_invoke(host.start(doing(steps)), "go"), patience);
  return answered.expect(!answered.succeeded());
}

Verdict passes_on(HostProbe& host, std::string_view value) {
  const auto answered = host.invoke(host.start(doing(fmt::format(R"({{"reply": [{}]}})", value))), "go");
  return answered.expect(answered.succeeded() && answered.call->body.find(value) != std::string::npos);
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
  return failed.call->body.find("no luck") == std::string::npos ? failed.expect(false) : host.still_serves(instance);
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
  if (second.json()["result"].integer() != 2) return second.expect(false);
  return host.finish(first).expect(first.json()["result"].integer() == 1);
}

Verdict isolates_plugins(HostProbe& host) {
  host.add("other", {});
  const std::string stuck = host.start(Mock{doing(R"("hang")").script, "", "", true});
  const std::string other = host.start("other");
  const auto open = host.begin_invoke(stuck, "go");
  host.poll_until(
      [&] {
        return host.recording("mock")
                   .value_or(transcript::Transcript{&host.bench().suite.dialect})
                   .text()
                   .find(R"("go")") != std::string::npos;
      },
      host.options().timeout);
  const Verdict served = host.still_serves(other);
  return served.status == Status::pass
             ? expect(!open.call->is_over, "the other plugin was served only once the stuck call had ended")
             : served;
}

}  // namespace

common::Rules call_rules() {
  return {
      {.id = kInvokes,
       .level = Level::must,
       .clause = "Checking a host",
       .requirement = "/invoke is answered with {instanceId, requestId, result}",
       .cause = "the plugin's result is returned bare",
       .fix = "wrap it in that object",
       .broken_by = "bare-results",
       .after = kStarts,
       .check = invokes},
      {.id = "host/invoke/without-params",
       .level = Level::must,
       .clause = "Checking a host",
       .requirement = "an /invoke with no params reaches the plugin with none, or with {}",
       .cause = R"(it is sent as "params": null, on which plugins exit)",
       .fix = "leave the member out",
       .broken_by = "sends-null-params",
       .after = kInvokes,
       .check = [](HostProbe& host) { return keeps_params_legal(host, ""); }},
      {.id = "host/invoke/array-params",
       .level = Level::must,
       .clause = "Checking a host",
       .requirement = "params that are not an object never reach the plugin, which would exit",
       .cause = "the body is passed on unchecked",
       .fix = "answer 400",
       .broken_by = "sends-array-params",
       .after = kInvokes,
       .check = [](HostProbe& host) { return keeps_params_legal(host, "[1]"); }},
      {.id = "host/invoke/plugin-error",
       .level = Level::must,
       .clause = "Checking a host",
       .requirement = "a plugin's error reaches the caller, and the instance goes on",
       .cause = "it comes out as a null result, or ends the instance",
       .fix = "answer with a failure that quotes the plugin's message",
       .broken_by = "swallows-errors",
       .after = kInvokes,
       .check = passes_error_on},
      {.id = "host/invoke/large-messages",
       .level = Level::must,
       .clause = "Checking a host",
       .requirement = "a megabyte of text outside ASCII goes both ways unchanged",
       .cause = "a read is taken for a whole frame, or is decoded on its own",
       .fix = "gather bytes until the frame is whole, and only then decode",
       .broken_by = "small-messages-only",
       .after = kInvokes,
       .check = carries_large_messages},
      {.id = "host/invoke/overlapping-calls",
       .level = Level::must,
       .clause = "Checking a host",
       .requirement = "calls to one plugin overlap, and each gets its own answer",
       .cause = "a lock is held for the length of a call",
       .fix = "keep the open calls in a map by id, and hold no lock while waiting",
       .broken_by = "one-call-at-a-time",
       .after = kInvokes,
       .check = overlaps_calls},
      {.id = "host/invoke/isolation",
       .level = Level::must,
       .clause = "Checking a host",
       .requirement = "a plugin that is stuck does not hold up another",
       .cause = "one lock covers all plugins",
       .fix = "keep each instance's state apart",
       .broken_by = "one-plugin-at-a-time",
       .after = kInvokes,
       .check = isolates_plugins},
      {.id = "host/invoke/deadline",
       .level = Level::should,
       .clause = "Checking a host",
       .requirement = "a call that is never answered fails within a minute",
       .cause = "calls have no deadline",
       .fix = "fail it after 30 s, and drop the late reply",
       .broken_by = "no-call-deadline",
       .after = kInvokes,
       .check = [](HostProbe& host) { return fails_call(host, R"("hang")", kDeadlinePatience); }},
      {.id = "host/reading/split-frames",
       .level = Level::must,
       .clause = "Checking a host",
       .requirement = "a frame is read however it is split",
       .cause = "the header or the payload is expected in one read",
       .fix = "gather bytes until the frame is whole",
       .broken_by = "drops-split-frames",
       .after = kInvokes,
       .check = [](HostProbe& host) { return delivers(host, kSplitReply); }},
      {.id = "host/reading/joined-frames",
       .level = Level::must,
       .clause = "Checking a host",
       .requirement = "a reply is read when a notification comes before it in the same write",
       .cause = "only the first frame of a read is handled, or any frame is taken for the reply",
       .fix = "take frames out of the buffer until no whole one is left",
       .broken_by = "drops-joined-frames",
       .after = kInvokes,
       .check = [](HostProbe& host) { return delivers(host, R"([{"notify": "note"}, {"reply": "done"}])"); }},
      {.id = "host/reading/stray-reply",
       .level = Level::should,
       .clause = "Checking a host",
       .requirement = "a reply to no open call is only discarded",
       .cause = "it ends the instance, so a late reply takes other calls down",
       .fix = "log it, and read on",
       .broken_by = "dies-on-stray-reply",
       .after = kInvokes,
       .check = [](HostProbe& host) { return delivers(host, kStrayReply); }},
      {.id = "host/reading/stderr",
       .level = Level::must,
       .clause = "Checking a host",
       .requirement = "a plugin's stderr is drained",
       .cause = "it is a pipe that nobody reads, so the plugin blocks after 64 KiB",
       .fix = "read it all the time, and keep only its end",
       .broken_by = "ignores-stderr",
       .after = kInvokes,
       .check = [](HostProbe& host) { return delivers(host, R"([{"log": {"repeat": 2000000}}, {"reply": "done"}])"); }},
      {.id = "host/reading/reply-before-exit",
       .level = Level::must,
       .clause = "Checking a host",
       .requirement = "a reply that is written just before the plugin exits is delivered",
       .cause = "the exit fails the open calls before the pipe has been read",
       .fix = "read what the pipe holds first",
       .broken_by = "loses-last-reply",
       .after = kInvokes,
       .check = [](HostProbe& host) { return delivers(host, R"([{"reply": "done"}, {"exit": 0}])"); }},
      {.id = "host/reading/big-numbers",
       .level = Level::should,
       .clause = "Checking a host",
       .requirement = "an integer above 2^53 keeps its digits",
       .cause = "results are parsed into doubles, and written again",
       .fix = "pass the result's text on",
       .broken_by = "rounds-numbers",
       .after = kInvokes,
       .check = [](HostProbe& host) { return passes_on(host, "9007199254740993"); }},
      {.id = "host/reading/lone-surrogate",
       .level = Level::should,
       .clause = "Checking a host",
       .requirement = "half a surrogate pair, which Node writes for a cut string, is passed on",
       .cause = "the JSON parser refuses it",
       .fix = "pass the result's text on",
       .broken_by = "refuses-lone-surrogates",
       .after = kInvokes,
       .check = [](HostProbe& host) { return passes_on(host, R"("\ud83d")"); }},
      {.id = "host/failure/plugin-exits",
       .level = Level::must,
       .clause = "Checking a host",
       .requirement = "a call fails when its plugin exits",
       .cause = "nothing ends the open calls",
       .fix = "fail them all when the process ends",
       .broken_by = "hangs-on-exit",
       .after = kInvokes,
       .check = [](HostProbe& host) { return fails_call(host, R"({"exit": 1})"); }},
      {.id = "host/failure/child-keeps-pipe",
       .level = Level::should,
       .clause = "Checking a host",
       .requirement = "a call fails when its plugin exits, even if a child of it keeps stdout open",
       .cause = "only the end of stdout is watched",
       .fix = "watch the process's exit too",
       .broken_by = "watches-only-stdout",
       .after = "host/failure/plugin-exits",
       .check = [](HostProbe& host) { return fails_call(host, R"(["leave-child", {"exit": 1}])"); }},
      {.id = "host/failure/text-on-stdout",
       .level = Level::must,
       .clause = "Checking a host",
       .requirement = "a call fails at once when its plugin writes text in place of a frame",
       .cause = "the text is read as a length of gigabytes, and waited for",
       .fix = "check each length against 8,388,608 as soon as it has come",
       .broken_by = "awaits-any-length",
       .after = kInvokes,
       .check = [](HostProbe& host) { return fails_call(host, R"([{"raw": "Loading...\n"}, "hang"])"); }},
      {.id = "host/failure/invalid-message",
       .level = Level::should,
       .clause = "Checking a host",
       .requirement = "a call fails when its reply is not valid UTF-8",
       .cause = "bad bytes are replaced in silence, so the caller gets altered data",
       .fix = "validate each message, and name the offset",
       .broken_by = "repairs-bad-utf8",
       .after = kInvokes,
       .check = [](HostProbe& host) { return fails_call(host, kLatin1Reply); }},
  };
}

}  // namespace plugboard::conformance::host
