#pragma once

#include "orca/fixture.hpp"
#include "support/served.hpp"

namespace plugboard::test {

// The plugin under the shipped host. Its Orca is the mock's "older" or "current", or "wrapper": concise-orca.mjs.
struct HostedOrca : Served {
  explicit HostedOrca(const std::string& orca) : site(orca == "wrapper" ? "older" : orca) {
    if (orca != "wrapper") return;
    site.environment["MOCK"] = program("plugboard-mock-orca");
    site.environment["ORCA_BIN"] = source_path("tests/orca/concise-orca.mjs").string();
  }

  void SetUp() override {
    const std::string providers = data.write(
        "runner.toml", "[[plugins.providers]]\nid = 'orca'\nname = 'Orca'\ncommand = '" + program("plugboard-orca") +
                           "'\nargs = ['/old/src/plugin.mjs']\ntimeout_secs = 30\n");
    serve({"--runner-toml", providers}, site.environment);
    plugin = start("orca");
  }
  Answer ask(const std::string& tool, const std::string& arguments) {
    return call(plugin, "orca_" + tool, OrcaSite::json(arguments));
  }
  std::string use(const std::string& tool, const std::string& arguments) {
    const Answer answer = ask(tool, arguments);
    EXPECT_EQ(at(answer.body, "result.isError"), "false") << answer.body;
    return at(answer.body, "result.structuredContent");
  }

  OrcaSite site;
  std::string plugin;
};

}  // namespace plugboard::test
