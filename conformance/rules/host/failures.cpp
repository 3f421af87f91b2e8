#include "plugboard/conformance/rules/host/calls.hpp"
#include "plugboard/conformance/rules/host/suite.hpp"
#include "plugboard/process/process_table.hpp"

namespace plugboard::conformance::host {
namespace {

constexpr std::string_view kLatin1Reply = R"([{"damage": {"replace": ["?", {"hex": "fc"}]}}, {"reply": "Z?rich"}])";

// To fail the call and to read past the mark are both right.
Verdict notices_byte_order_mark(HostProbe& host) {
  const auto answered =
      host.invoke(host.start(doing(R"([{"damage": {"prefix": {"hex": "ef bb bf"}}}, {"reply": "done"}])")), "go");
  return answered.expect(!answered.succeeded() || answered.json()["result"].equals("done"));
}

Verdict reaps(HostProbe& host) {
  const std::string instance =
      host.start(HostProbe::Mock{R"({"on": [{"method": "go", "exit": 1}, {"method": "pid", "reply": "${pid}"}]})"});
  const auto told = host.invoke(instance, "pid");
  const auto pid = static_cast<int>(told.json()["result"].integer().value_or(0));
  if (pid == 0) return told.failure();
  host.invoke(instance, "go");
  return expect(host.poll_until([&] { return !process::is_listed(pid, "plugboard-mock"); }, host.options().timeout),
                "a plugin that had exited stayed in the process table");
}

}  // namespace

common::Rules failure_rules() {
  return {
      {.id = "host/failure/plugin-exits",
       .level = Level::must,
       .requirement = "a call fails when its plugin exits",
       .usual_cause = "nothing ends the open calls",
       .fix = "fail them all when the process ends",
       .broken_by = "hangs-on-exit",
       .after = kInvokes,
       .check = [](HostProbe& host) { return fails_call(host, R"({"exit": 1})"); }},
      {.id = "host/failure/child-keeps-pipe",
       .level = Level::should,
       .requirement = "a call fails when its plugin exits, even if a child of it keeps stdout open",
       .usual_cause = "only the end of stdout is watched",
       .fix = "watch the process's exit too",
       .broken_by = "watches-only-stdout",
       .after = "host/failure/plugin-exits",
       .check = [](HostProbe& host) { return fails_call(host, R"(["leave-child", {"exit": 1}])"); }},
      {.id = "host/failure/text-on-stdout",
       .level = Level::must,
       .requirement = "a call fails at once when its plugin writes text in place of a frame",
       .usual_cause = "the text is read as a length of gigabytes, and waited for",
       .fix = "check each length against 8,388,608 as soon as it has come",
       .broken_by = "awaits-any-length",
       .after = kInvokes,
       .check = [](HostProbe& host) { return fails_call(host, R"([{"raw": "Loading...\n"}, "hang"])"); }},
      {.id = "host/failure/invalid-message",
       .level = Level::should,
       .requirement = "a call fails when its reply is not valid UTF-8",
       .usual_cause = "bad bytes are replaced in silence, so the caller gets altered data",
       .fix = "validate each message, and name the offset",
       .broken_by = "repairs-bad-utf8",
       .after = kInvokes,
       .check = [](HostProbe& host) { return fails_call(host, kLatin1Reply); }},
      {.id = "host/failure/byte-order-mark",
       .level = Level::should,
       .requirement = "a call whose reply starts with a byte order mark ends at once, one way or the other",
       .usual_cause = "a message that does not parse is dropped in silence",
       .fix = "fail the call, and name the mark",
       .broken_by = "drops-marked-messages",
       .after = kInvokes,
       .check = notices_byte_order_mark},
      {.id = "host/failure/no-zombie",
       .level = Level::should,
       .requirement = "a plugin that has exited is reaped",
       .usual_cause = "the process is waited for only in a stop",
       .fix = "wait for it on every path",
       .broken_by = "leaves-zombies",
       .after = "host/failure/plugin-exits",
       .check = reaps},
  };
}

}  // namespace plugboard::conformance::host
