#pragma once

#include <algorithm>

#include "plugboard/wire/json_view.hpp"
#include "support/harness.hpp"

namespace plugboard::test {

// A test of the shipped `plugboard-check`, with the JSON report of its last run at hand.
class Checker : public ::testing::Test {
 protected:
  Finished check(Words arguments, const process::Environment& environment = {}) {
    // The default of --idle would add seconds to every test.
    const bool is_of_plugin = arguments.empty() || (arguments.front() != "host" && arguments.front() != "client");
    if (is_of_plugin && std::ranges::count(arguments, "--idle") == 0)
      arguments.insert(arguments.begin(), {"--idle", "0.01"});
    arguments.insert(arguments.begin(), {program("plugboard-check"), "--json", report_file});
    std::filesystem::remove(report_file);
    Finished finished = run(arguments, "", environment);
    report = read_file(report_file);
    return finished;
  }

  Finished check_mock(const Words& faults, Words arguments = {}, const std::string& dialect = "ora-ipc") {
    arguments.insert(arguments.end(), {"--dialect", dialect, "--", "plugboard-mock", dialect});
    for (const std::string& fault : faults) arguments.push_back("--fault=" + fault);
    return check(arguments);
  }

  [[nodiscard]] Words rules_with(const std::string& status) const {
    EXPECT_NE(report, "") << "the checker has written no report";
    Words ids;
    for (const wire::JsonView rule : wire::JsonView(report)["rules"].elements()) {
      if (rule["status"].equals(status)) ids.push_back(rule["id"].string());
    }
    return ids;
  }

  // A member of a rule's entry in the report, as text.
  [[nodiscard]] std::string member_of(const std::string& id, const std::string& member) const {
    for (const wire::JsonView rule : wire::JsonView(report)["rules"].elements()) {
      if (rule["id"].equals(id))
        return rule[member].is_string() ? rule[member].string() : std::string(rule[member].raw());
    }
    return "no such rule";
  }

  DataFolder data;
  std::string report_file = (data.path() / "report.json").string();
  std::string report;
};

}  // namespace plugboard::test
