#pragma once

#include <string>
#include <vector>

#include "plugboard/conformance/generated/fuzz.hpp"
#include "plugboard/conformance/reports/reports.hpp"

namespace plugboard::conformance {

inline constexpr int kNotConformant = 1;
inline constexpr int kCouldNotRun = 2;

struct Arguments {
  std::vector<std::string> words;  // The whole command line.
  std::string dialect;
  std::string folder;
  std::vector<std::string> command;
  std::string calls_file;
  std::string reverse_file;
  std::string baseline_file;
  std::string json_file;
  std::string junit_file;
  std::string html_file;
  std::string transcript_file;
  CheckOptions options;
  TerminalStyle style;
  FuzzOptions fuzz;
};

// These return the exit status, and throw std::runtime_error if they cannot run.
int check_plugin(Arguments arguments);
// `suite` is "host" or "client".
int check_other_side(const std::string& suite, Arguments arguments);
int run_fuzz(Arguments arguments);
int run_replay(Arguments arguments);

// All of them for an empty name.
std::vector<const Suite*> suites_of(const std::string& name);
std::string explain(const std::string& id, const std::string& suite);

}  // namespace plugboard::conformance
