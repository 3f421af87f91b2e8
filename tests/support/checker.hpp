#pragma once

#include "plugboard/wire/json_view.hpp"
#include "support/harness.hpp"

namespace plugboard::test {

// A test of the shipped `plugboard-check`, with the JSON report of its last run at hand.
class Checker : public ::testing::Test {
 protected:
  Finished check(Words arguments, const process::Environment& environment = {}) {
    arguments.insert(arguments.begin(), {program("plugboard-check"), "--json", report_file});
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
    Words ids;
    for (const wire::JsonView rule : wire::JsonView(report)["rules"].elements()) {
      if (rule["status"].equals(status)) ids.push_back(rule["id"].string());
    }
    return ids;
  }

  DataFolder data;
  std::string report_file = data.path() / "report.json";
  std::string report;
};

}  // namespace plugboard::test
