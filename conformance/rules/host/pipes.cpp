#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include "plugboard/conformance/rules/host/calls.hpp"
#include "plugboard/conformance/rules/host/suite.hpp"

namespace plugboard::conformance::host {
namespace {

// The pause splits it even for a host that reads ahead.
constexpr std::string_view kSplitReply =
    R"([{"damage": {"split": 1, "cut": 4}}, {"reply": "done"}, {"delay": 0.1}, {"raw": "ne\"}"}])";
constexpr std::string_view kStrayReply =
    R"([{"payload": "{\"jsonrpc\":\"2.0\",\"id\":\"h:999\",\"result\":1}"}, {"reply": "done"}])";

// The steps end with the reply "done".
Verdict delivers(HostProbe& host, std::string_view steps) {
  const auto answered = host.invoke(host.start(doing(steps)), "go");
  return answered.expect(answered.json()["result"].equals("done"));
}

Verdict passes_on(HostProbe& host, std::string_view value) {
  const auto answered = host.invoke(host.start(doing(fmt::format(R"({{"reply": [{}]}})", value))), "go");
  return answered.expect(answered.succeeded() && boost::icontains(answered.call->body, value));
}

Verdict joins_split_character(HostProbe& host) {
  const auto answered = host.invoke(
      host.start(doing(R"([{"damage": {"cut": 3}}, {"reply": "é"}, {"delay": 0.1}, {"raw": {"hex": "a9 22 7d"}}])")),
      "go");
  return answered.expect(answered.json()["result"].equals("é"));
}

constexpr int kContentTooLarge = 413;
constexpr const char* kRefusesBulk = "the host refuses a request of a megabyte";

// More than a pipe or a socket holds.
std::string bulky_params(char filling) { return fmt::format(R"({{"text":"{}"}})", std::string(1'000'000, filling)); }

Verdict writes_whole_frames(HostProbe& host) {
  const std::string instance = host.start(HostProbe::Mock());
  std::map<char, HostProbe::Exchange> open;
  for (const char filling : {'a', 'b', 'c', 'd'})
    open.emplace(filling, host.begin_invoke(instance, "echo", bulky_params(filling)));
  for (const auto& [filling, call] : open) {
    const std::string sent = bulky_params(filling);
    if (!same_value(host.finish(call).json()["result"], wire::JsonView(sent))) return call.failure();
  }
  return pass();
}

// The answer to "sync" shows that the plugin has "go", and reads no more.
Verdict reads_while_writing(HostProbe& host) {
  const std::string instance = host.start(HostProbe::Mock{R"({"on": [
      {"method": "go", "do": [{"add": {"calls": 1}}, {"wait": {"state.calls": 2}}, {"delay": 0.25}, {"reply": "done"}]},
      {"method": "sync", "do": [{"add": {"calls": 1}}, {"wait": {"state.calls": 2}}, "stop-reading"]}]})"});
  const auto open = host.begin_invoke(instance, "go");
  host.invoke(instance, "sync");
  const auto stuck = host.begin_invoke(instance, "echo", bulky_params('x'));
  host.finish(open);
  return stuck.call->status == kContentTooLarge ? skip(kRefusesBulk)
                                                : open.expect(open.json()["result"].equals("done"));
}

Verdict deadline_covers_write(HostProbe& host) {
  const std::string instance = host.start(doing(R"("stop-reading")"));
  host.invoke(instance, "go");
  const auto stuck = host.finish(host.begin_invoke(instance, "echo", bulky_params('x')), kDeadlinePatience);
  return stuck.call->status == kContentTooLarge ? skip(kRefusesBulk) : stuck.expect(!stuck.succeeded());
}

}  // namespace

common::Rules pipe_rules() {
  return {
      {.id = "host/reading/split-frames",
       .level = Level::must,
       .requirement = "a frame is read however it is split",
       .usual_cause = "the header or the payload is expected in one read",
       .fix = "gather bytes until the frame is whole",
       .broken_by = "drops-split-frames",
       .after = kInvokes,
       .check = [](HostProbe& host) { return delivers(host, kSplitReply); }},
      {.id = "host/reading/joined-frames",
       .level = Level::must,
       .requirement = "a reply is read when a notification comes before it in the same write",
       .usual_cause = "only the first frame of a read is handled, or any frame is taken for the reply",
       .fix = "take frames out of the buffer until no whole one is left",
       .broken_by = "drops-joined-frames",
       .after = kInvokes,
       .check = [](HostProbe& host) { return delivers(host, R"([{"notify": "note"}, {"reply": "done"}])"); }},
      {.id = "host/reading/stray-reply",
       .level = Level::should,
       .requirement = "a reply to no open call is only discarded",
       .usual_cause = "it ends the instance, so a late reply takes other calls down",
       .fix = "log it, and read on",
       .broken_by = "dies-on-stray-reply",
       .after = kInvokes,
       .check = [](HostProbe& host) { return delivers(host, kStrayReply); }},
      {.id = "host/reading/stderr",
       .level = Level::must,
       .requirement = "a plugin's stderr is drained",
       .usual_cause = "it is a pipe that nobody reads, so the plugin blocks after 64 KiB",
       .fix = "read it all the time, and keep only its end",
       .broken_by = "ignores-stderr",
       .after = kInvokes,
       .check = [](HostProbe& host) { return delivers(host, R"([{"log": {"repeat": 2000000}}, {"reply": "done"}])"); }},
      {.id = "host/reading/reply-before-exit",
       .level = Level::must,
       .requirement = "a reply that is written just before the plugin exits is delivered",
       .usual_cause = "the exit fails the open calls before the pipe has been read",
       .fix = "read what the pipe holds first",
       .broken_by = "loses-last-reply",
       .after = kInvokes,
       .check = [](HostProbe& host) { return delivers(host, R"([{"reply": "done"}, {"exit": 0}])"); }},
      {.id = "host/reading/big-numbers",
       .level = Level::should,
       .requirement = "an integer above 2^53 keeps its digits",
       .usual_cause = "results are parsed into doubles, and written again",
       .fix = "pass the result's text on",
       .broken_by = "rounds-numbers",
       .after = kInvokes,
       .check = [](HostProbe& host) { return passes_on(host, "9007199254740993"); }},
      {.id = "host/reading/lone-surrogate",
       .level = Level::should,
       .requirement = "half a surrogate pair, which Node writes for a cut string, is passed on",
       .usual_cause = "the JSON parser refuses it",
       .fix = "pass the result's text on",
       .broken_by = "refuses-lone-surrogates",
       .after = kInvokes,
       .check = [](HostProbe& host) { return passes_on(host, R"("\ud83d")"); }},
      {.id = "host/reading/split-character",
       .level = Level::must,
       .requirement = "a character that two reads share arrives whole",
       .usual_cause = "each read is decoded on its own",
       .fix = "cut the frame out of the bytes first, and decode after",
       .broken_by = "decodes-each-read",
       .after = "host/reading/split-frames",
       .check = joins_split_character},
      {.id = "host/reading/line-end-in-frame",
       .level = Level::must,
       .requirement = "a payload may end with CR LF, which is white space in JSON",
       .usual_cause = "the payload must end with its closing brace",
       .fix = "give the whole payload to a JSON parser",
       .broken_by = "refuses-trailing-space",
       .after = kInvokes,
       .check =
           [](HostProbe& host) { return delivers(host, R"([{"damage": {"suffix": "\r\n"}}, {"reply": "done"}])"); }},
      {.id = "host/reading/plugin-request",
       .level = Level::should,
       .requirement = "a plugin's own request is answered under its id, if only with an error",
       .usual_cause = "only responses and notifications are looked at, so the plugin waits for ever",
       .fix = "answer -32601, with the id exactly as it came",
       .broken_by = "ignores-requests",
       .after = kInvokes,
       .check = [](HostProbe& host) { return delivers(host, R"([{"call": "no/such/method"}, {"reply": "done"}])"); }},
      {.id = "host/writing/whole-frames",
       .level = Level::must,
       .requirement = "large requests that overlap reach the plugin one after the other",
       .usual_cause = "each caller writes to the pipe itself, in several writes",
       .fix = "queue whole frames for one writer",
       .broken_by = "interleaves-writes",
       .after = "host/invoke/overlapping-calls",
       .check = writes_whole_frames,
       .follows_from = {"host/invoke/large-messages"}},
      {.id = "host/writing/reads-meanwhile",
       .level = Level::must,
       .requirement = "a reply is delivered while a later request is stuck in the pipe",
       .usual_cause = "one task both writes and reads, so both ends can block for ever",
       .fix = "read in a task of its own",
       .broken_by = "reads-after-writing",
       .after = "host/invoke/overlapping-calls",
       .check = reads_while_writing},
      {.id = "host/writing/deadline",
       .level = Level::should,
       .requirement = "a call to a plugin that has stopped reading fails within a minute",
       .usual_cause = "the deadline starts only once the request has been written",
       .fix = "start it before the write",
       .broken_by = "deadline-after-write",
       .after = "host/invoke/deadline",
       .check = deadline_covers_write},
  };
}

}  // namespace plugboard::conformance::host
