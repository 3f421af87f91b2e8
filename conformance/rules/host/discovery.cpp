#include <algorithm>

#include "plugboard/conformance/rules/host/host_probe.hpp"
#include "plugboard/conformance/rules/host/suite.hpp"

namespace plugboard::conformance::host {
namespace {

using wire::JsonView;

constexpr std::string_view kScans = "host/scan/describes-plugins";
constexpr std::string_view kSurvivesBroken = "host/scan/survives-broken-manifest";

bool is_refusal(const HostProbe::Exchange& exchange) {
  return exchange.call->status >= 400 && exchange.call->status < 500;
}

Verdict listens(HostProbe& host) {
  const auto listed = host.succeed("");
  return listed.expect(listed.json()["running"].is_array() && listed.json()["available"].is_array());
}

Verdict describes_plugins(HostProbe& host) {
  host.add("agent", {.manifest = R"(,"kind":"agent")"});
  host.add("plain", {.manifest = R"(,"kind":"workbench","displayName":"Plain")"});
  const auto scanned = host.succeed("/scan");
  const auto has = [&](std::string_view id, std::string_view name, std::string_view type, std::string_view cli) {
    return std::ranges::any_of(scanned.json()["plugins"].elements(), [&](JsonView each) {
      return each["id"].equals(id) && each["displayName"].equals(name) && each["version"].equals("1.2.3") &&
             each["kind"].is_string() && each["metadata"]["type"].equals(type) &&
             each["metadata"]["cli"].string() == cli;
    });
  };
  return scanned.expect(has("agent", "agent", "agent", "agent") && has("plain", "Plain", "workbench", ""));
}

Verdict sorts_plugins(HostProbe& host) {
  for (const std::string id : {"m", "z", "a", "q", "c"}) host.add(id, {});
  const auto scanned = host.succeed("/scan");
  return scanned.expect(std::ranges::is_sorted(scanned.json()["plugins"].elements(), {},
                                               [](JsonView each) { return each["id"].string(); }));
}

HostProbe::Exchange scan_with_broken_manifest(HostProbe& host) {
  host.add("sound", {});
  host.write_file("data/plugins/broken/package.json", R"({"ora": {"id": "broken",)");
  return host.succeed("/scan");
}

Verdict survives_broken_manifest(HostProbe& host) {
  const auto scanned = scan_with_broken_manifest(host);
  return scanned.expect(std::ranges::any_of(scanned.json()["plugins"].elements(),
                                            [](JsonView each) { return each["id"].equals("sound"); }));
}

Verdict reports_broken_manifest(HostProbe& host) {
  const auto scanned = scan_with_broken_manifest(host);
  return scanned.expect(scanned.json()["problems"].raw().find("broken") != std::string::npos);
}

Verdict reads_windows_manifest(HostProbe& host) {
  host.add("marked", {});
  host.write_file("data/plugins/marked/package.json",
                  "\xef\xbb\xbf{\r\n  \"ora\": {\"id\": \"marked\", \"main\": \"main.js\"}\r\n}\r\n");
  const auto scanned = host.succeed("/scan");
  return scanned.expect(scanned.json()["plugins"].elements().size() == 1);
}

Verdict replies_compactly(HostProbe& host) {
  host.add("plain", {});
  const auto scanned = host.succeed("/scan");
  return scanned.expect(scanned.call->body.find(R"("id":"plain")") != std::string::npos);
}

Verdict blames_the_caller(HostProbe& host) {
  for (const auto& refused : {host.request("", R"({"id":"no-such-plugin"})"), host.request("", "{"),
                              host.invoke("/no-such-instance", "echo")}) {
    if (!is_refusal(refused)) return refused.failure();
  }
  return pass();
}

Verdict explains_in_json(HostProbe& host) {
  const auto refused = host.request("", R"({"id":"no-such-plugin"})");
  return refused.expect(!refused.succeeded() && refused.json()["error"]["message"].is_string());
}

Verdict refuses_header(HostProbe& host, const std::string& name, const std::string& value) {
  auto refused = host.request("", {}, {{name, value}});
  refused.what += ", with " + name + ": " + value + ",";
  return refused.expect(is_refusal(refused));
}

}  // namespace

common::Rules discovery_rules() {
  return {
      {.id = kListens,
       .level = Level::must,
       .requirement = "the server listens on ORA_PORT, and GET /api/plugins gives {running, available}",
       .usual_cause = "it fails at its start, or takes its port and data folder from elsewhere",
       .fix = "read ORA_PORT and ORA_DATA_DIR, or put {port} and {data} in its command",
       .broken_by = "exits-at-start",
       .check = listens},
      {.id = kScans,
       .level = Level::must,
       .requirement =
           "the scan gives each plugin's id, displayName, kind, version and metadata, with the defaults filled in",
       .usual_cause = "metadata is built only if the manifest has an agent object",
       .fix = "default displayName and agent.cli to the id, and go by kind",
       .broken_by = "no-default-metadata",
       .after = kListens,
       .check = describes_plugins},
      {.id = "host/scan/sorted",
       .level = Level::must,
       .requirement = "the scan is sorted by id",
       .usual_cause = "plugins are listed in the order of the directory",
       .fix = "sort them",
       .broken_by = "unsorted-scan",
       .after = kScans,
       .check = sorts_plugins},
      {.id = kSurvivesBroken,
       .level = Level::must,
       .requirement = "a broken manifest does not hide the other plugins",
       .usual_cause = "its parse error ends the scan",
       .fix = "catch the error for each folder",
       .broken_by = "scan-fails-on-broken",
       .after = kScans,
       .check = survives_broken_manifest},
      {.id = "host/scan/reports-broken-manifest",
       .level = Level::should,
       .requirement = "the scan names a broken manifest in problems",
       .usual_cause = "it is only logged, so its plugin is simply not there",
       .fix = R"(add {path, message} to "problems")",
       .broken_by = "hides-broken",
       .after = kSurvivesBroken,
       .check = reports_broken_manifest},
      {.id = "host/scan/windows-manifest",
       .level = Level::should,
       .requirement = "a manifest with a byte order mark and CR LF is read",
       .usual_cause = "the JSON parser refuses the mark",
       .fix = "drop it before parsing, as npm does",
       .broken_by = "trips-on-marked-manifest",
       .after = kScans,
       .check = reads_windows_manifest},
      {.id = "host/replies/compact",
       .level = Level::must,
       .requirement = "replies are compact JSON, since clients cut them with sed",
       .usual_cause = "they are pretty-printed",
       .fix = "serialise with no white space",
       .broken_by = "pretty-replies",
       .after = kScans,
       .check = replies_compactly},
      {.id = "host/errors/status",
       .level = Level::should,
       .requirement = "an unknown plugin or instance, or a body that is not JSON, gets a 4xx status",
       .usual_cause = "every failure is a 500",
       .fix = "use 404 and 400 for the caller's own mistakes",
       .broken_by = "always-500",
       .after = kListens,
       .check = blames_the_caller},
      {.id = "host/errors/json",
       .level = Level::should,
       .requirement = R"(a failure is {"error": {code, message}})",
       .usual_cause = "it is plain text",
       .fix = "answer with that JSON object",
       .broken_by = "text-errors",
       .after = kListens,
       .check = explains_in_json},
      {.id = "host/guard/origin",
       .level = Level::should,
       .requirement = "a request from a foreign Origin is refused",
       .usual_cause = "the header is not looked at, so any web page can make an agent run commands",
       .fix = "answer 403 unless Origin is absent or your own",
       .broken_by = "any-origin",
       .after = kListens,
       .check = [](HostProbe& host) { return refuses_header(host, "Origin", "http://page.example"); }},
      {.id = "host/guard/host",
       .level = Level::should,
       .requirement = "a request for a foreign Host is refused",
       .usual_cause = "the header is not looked at, so a page whose name is rebound to loopback gets in",
       .fix = "answer 403 unless Host is a name of your own",
       .broken_by = "any-host",
       .after = kListens,
       .check = [](HostProbe& host) { return refuses_header(host, "Host", "page.example"); }},
  };
}

}  // namespace plugboard::conformance::host
