#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "plugboard/conformance/rules/host/host_probe.hpp"
#include "plugboard/conformance/rules/host/suite.hpp"
#include "plugboard/process/signals.hpp"

namespace plugboard::conformance::host {
namespace {

using Mock = HostProbe::Mock;
using wire::JsonView;

constexpr std::string_view kStops = "host/stop/answered";
constexpr std::string_view kHandshake = "host/handshake/params";
const std::string kStartMock = R"({"id":"mock"})";
const Mock kStubborn{R"({"on": [{"method": ["$/deactivate", "$/exit"], "do": "hang"}]})",
                     {"ignores-sigterm", "outlives-stdin"}};

Verdict starts(HostProbe& host) {
  host.add("mock", {});
  const auto started = host.succeed("", kStartMock);
  const auto [instance, session, plugin, status] = started.json().pick("instanceId", "sessionId", "pluginId", "status");
  return started.expect(instance.is_string() && session.is_string() && plugin.equals("mock") &&
                        status.equals("started"));
}

bool is_listed_as_running(const HostProbe::Exchange& listed, const std::string& instance) {
  return std::ranges::any_of(listed.json()["running"].elements(), [&](JsonView each) {
    return each["instanceId"].equals(instance.substr(1)) && each["status"].equals("running");
  });
}

Verdict lists_instance(HostProbe& host) {
  const std::string instance = host.start(Mock());
  const auto listed = host.succeed("");
  return listed.expect(is_listed_as_running(listed, instance));
}

// The answer's result is the params of $/initialize.
HostProbe::Exchange handshake(HostProbe& host) {
  return host.invoke(
      host.start(Mock{R"({"on": [{"method": "$/initialize", "do": [{"set": {"told": "${params}"}}, "next"]},
                                                {"method": "told", "reply": "${state.told}"}]})"}),
      "told");
}

Verdict tells_plugin_who_it_is(HostProbe& host) {
  const auto told = handshake(host);
  const auto [session, plugin, paths] = told.json()["result"].pick("sessionId", "plugin", "paths");
  return expect(session.is_string() && plugin["id"].equals("mock") && plugin["version"].equals("1.2.3") &&
                    paths["entryPath"].is_string(),
                "the plugin mock 1.2.3 was told " + wire::printable(told.json()["result"].raw(), 400));
}

Verdict prepares_storage(HostProbe& host) {
  const std::filesystem::path storage = handshake(host).json()["result"]["paths"]["storagePath"].string();
  std::error_code unreadable;
  return expect(storage.is_absolute() && is_directory(storage, unreadable),
                fmt::format("the storagePath {} is not an absolute path to a folder", wire::quote(storage.string())));
}

Verdict fails_to_start(HostProbe& host, const Mock& mock, int patience = 1) {
  host.add("mock", mock);
  const auto started = host.finish(host.begin("", kStartMock), patience);
  return started.expect(!started.succeeded());
}

Verdict takes_prefix(HostProbe& host) { return host.still_serves(host.start(Mock()).substr(0, 9)); }

Verdict refuses_ambiguous_prefix(HostProbe& host) {
  host.add("mock", {});
  std::set<std::string> ids;
  std::set<std::string> prefixes;
  std::string prefix;
  // Ids are printable, so two soon share a first character.
  while (true) {
    const std::string instance = host.start("mock");
    ids.insert(instance);
    prefix = instance.substr(0, 2);  // With the slash.
    if (prefixes.contains(prefix)) break;
    prefixes.insert(prefix);
  }
  if (ids.contains(prefix)) return skip("the shared prefix is an instance's whole id");
  const auto echoed = host.invoke(prefix, "echo");
  return echoed.expect(!echoed.succeeded());
}

Verdict stops(HostProbe& host) {
  const std::string instance = host.start(Mock());
  const auto stopped = host.succeed(instance + "/stop", "");
  if (!stopped.json()["status"].equals("stopped")) return stopped.failure();
  const auto listed = host.succeed("");
  return listed.expect(!is_listed_as_running(listed, instance));
}

Verdict expect_gone(HostProbe& host, std::string_view what, std::string_view after) {
  return expect(host.poll_until([&] { return !host.is_mock_running("mock"); }, host.options().timeout),
                fmt::format("{} was still running {:g} s after {}", what, to_seconds(host.options().timeout), after));
}

Verdict stops_politely(HostProbe& host) {
  host.succeed(host.start(Mock{.is_recorded = true}) + "/stop", "");
  if (Verdict gone = expect_gone(host, "the plugin", "/stop was answered"); gone.status != Status::pass) return gone;
  std::vector<std::string> methods;
  const transcript::Transcript recorded = host.recording("mock").value_or(transcript::Transcript{});
  for (const transcript::Entry& entry : recorded.entries) {
    if (entry.from == transcript::Side::host && entry.envelope().method.present())
      methods.push_back(entry.envelope().method.string());
  }
  const std::string said = fmt::format("{}", fmt::join(methods, ", "));
  return expect(said.ends_with("$/deactivate, $/exit"), "all that the plugin got was " + wire::printable(said));
}

Verdict stop_ends(HostProbe& host, const Mock& mock, std::string_view what) {
  host.finish(host.begin(host.start(mock) + "/stop", ""), kDeadlinePatience);
  return expect_gone(host, what, "/stop was answered");
}

Verdict ends_plugins_on(HostProbe& host, int signal, std::string_view name) {
  if (signal != process::signals::kKill && !process::has_signals()) return skip_without_signals();
  host.start(kStubborn);
  host.signal(signal);
  host.wait_until([&] { return host.exit().has_value(); }, fmt::format("exiting on {}", name), kDeadlinePatience);
  return expect_gone(host, "a plugin", fmt::format("its host had ended by {}", name));
}

}  // namespace

common::Rules lifecycle_rules() {
  return {
      {.id = kStarts,
       .level = Level::must,
       .requirement = R"(a start is answered with {instanceId, sessionId, pluginId, status: "started"})",
       .usual_cause = "the plugin's main is not run under ORA_BUN_PATH, or the handshake is wrong",
       .fix = "run it as $ORA_BUN_PATH <main>, then send $/initialize and $/activate",
       .broken_by = "start-without-session",
       .after = kListens,
       .check = starts},
      {.id = "host/list/running",
       .level = Level::must,
       .requirement = "a started instance is listed as running",
       .usual_cause = "the list is built once, or under other names",
       .fix = R"(list {instanceId, status: "running"} for each)",
       .broken_by = "empty-list",
       .after = kStarts,
       .check = lists_instance},
      {.id = kHandshake,
       .level = Level::must,
       .requirement = "$/initialize has the plugin's own id and version, a sessionId and its paths",
       .usual_cause = "the id is made up",
       .fix = "take them from the manifest",
       .broken_by = "invents-plugin-id",
       .after = kInvokes,
       .check = tells_plugin_who_it_is},
      {.id = "host/handshake/storage-path",
       .level = Level::should,
       .requirement = "storagePath is absolute, and the folder exists",
       .usual_cause = "it is relative to the host's own folder, and nobody creates it",
       .fix = "create <data>/plugin-data/<id>, and send its absolute path",
       .broken_by = "relative-storage",
       .after = kInvokes,
       .check = prepares_storage},
      {.id = "host/handshake/error-fails-start",
       .level = Level::must,
       .requirement = "a start fails if the plugin answers $/activate with an error",
       .usual_cause = "any reply counts as success",
       .fix = "check the reply for an error",
       .broken_by = "ignores-handshake-errors",
       .after = kStarts,
       .check = [](HostProbe& host) { return fails_to_start(host, {.faults = {"activate-fails"}}); }},
      {.id = "host/handshake/exit-fails-start",
       .level = Level::must,
       .requirement = "a start fails if the plugin exits during the handshake",
       .usual_cause = "nothing watches the process until it is running",
       .fix = "fail the open requests when the process ends",
       .broken_by = "hangs-on-early-exit",
       .after = kStarts,
       .check = [](HostProbe& host) { return fails_to_start(host, {.faults = {"exits-at-start"}}); }},
      {.id = "host/handshake/deadline",
       .level = Level::should,
       .requirement = "a start fails within a minute if the plugin never answers",
       .usual_cause = "the handshake has no deadline",
       .fix = "give each step 10 s, then kill the process",
       .broken_by = "no-start-deadline",
       .after = kStarts,
       .check = [](HostProbe& host) { return fails_to_start(host, {.faults = {"silent"}}, kDeadlinePatience); }},
      {.id = "host/ids/prefix",
       .level = Level::must,
       .requirement = "a prefix of an instance's id stands for it",
       .usual_cause = "ids are looked up whole",
       .fix = "find the instance whose id starts with it",
       .broken_by = "whole-ids-only",
       .after = kInvokes,
       .check = takes_prefix},
      {.id = "host/ids/ambiguous-prefix",
       .level = Level::should,
       .requirement = "a prefix that two instances share is refused",
       .usual_cause = "the first match is taken",
       .fix = "answer 409 if there is a second",
       .broken_by = "takes-first-match",
       .after = "host/ids/prefix",
       .check = refuses_ambiguous_prefix},
      {.id = kStops,
       .level = Level::must,
       .requirement = "/stop, with no body and no content type, gives {status: \"stopped\"}, and the instance is no "
                      "longer running",
       .usual_cause = "the route insists on a JSON body",
       .fix = "read no body there",
       .broken_by = "stop-needs-body",
       .after = kStarts,
       .check = stops},
      {.id = "host/stop/takes-leave",
       .level = Level::must,
       .requirement = "a stop sends $/deactivate and then $/exit",
       .usual_cause = "the process is killed at once, and cannot save its state",
       .fix = "send both, and kill only if it does not exit",
       .broken_by = "kills-at-once",
       .after = kStops,
       .check = stops_politely},
      {.id = "host/stop/ends-stubborn-plugin",
       .level = Level::must,
       .requirement = "a stop ends a plugin that ignores $/deactivate, $/exit, the end of stdin and SIGTERM",
       .usual_cause = "the host asks, and does not check",
       .fix = "give each stage a deadline, and end with SIGKILL",
       .broken_by = "never-kills",
       .after = kStops,
       .check = [](HostProbe& host) { return stop_ends(host, kStubborn, "the plugin"); }},
      {.id = "host/stop/ends-children",
       .level = Level::should,
       .requirement = "a stop also ends the plugin's children",
       .usual_cause = "only the direct child is signalled",
       .fix = "start each plugin in a process group, and signal the group",
       .broken_by = "spares-children",
       .after = kStops,
       .check = [](HostProbe& host) { return stop_ends(host, {.faults = {"leaves-child"}}, "the plugin's child"); }},
      {.id = "host/exit/on-sigterm",
       .level = Level::should,
       .requirement = "on SIGTERM the host exits, and its plugins end too",
       .usual_cause = "the host exits at once",
       .fix = "stop every instance first",
       .broken_by = "orphans-on-sigterm",
       .after = kStarts,
       .check = [](HostProbe& host) { return ends_plugins_on(host, SIGTERM, "SIGTERM"); }},
      {.id = "host/exit/on-sigkill",
       .level = Level::should,
       .requirement = "when the host is killed, its plugins end too",
       .usual_cause = "nothing outside the host knows of them",
       .fix = "have a small process kill their groups when its pipe from the host closes",
       .broken_by = "orphans-on-sigkill",
       .after = kStarts,
       .check = [](HostProbe& host) { return ends_plugins_on(host, process::signals::kKill, "SIGKILL"); }},
  };
}

}  // namespace plugboard::conformance::host
