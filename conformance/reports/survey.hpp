#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plugboard/conformance/run/report.hpp"

namespace plugboard::conformance {

// One of the plugins that a file lists.
struct SurveyRow {
  enum class Outcome { checked, skipped, could_not_run };
  std::string name;
  Outcome outcome;
  std::optional<Report> report = {};  // If it was checked.
  std::string reason = {};            // If not.
};
using Survey = std::vector<SurveyRow>;

std::string terminal_survey(const Survey& survey);
std::string json_survey(const Survey& survey);
// In junit.cpp.
std::string junit_survey(const Survey& survey);

}  // namespace plugboard::conformance
