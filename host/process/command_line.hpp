#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include <CLI/CLI.hpp>

#include "plugboard/process/event_loop.hpp"

namespace plugboard::process {

// What follows -- is a plugin's command. CLI11 must not see it, since a word in it may be a subcommand of ours.
struct SplitCommandLine {
  int own_count;  // The words before --, with the program's name.
  std::vector<std::string> command;
};

inline SplitCommandLine split_at_dashes(int argc, char** argv) {
  char** const end = argv + argc;
  char** const dashes = std::find(argv, end, std::string_view("--"));
  if (dashes == end) return {.own_count = argc};
  return {.own_count = static_cast<int>(dashes - argv), .command = {dashes + 1, end}};
}

struct SecondsRange {
  double least;
  double most;
};

inline void add_seconds_in_range(CLI::App& command, const std::string& name, Duration& target, SecondsRange range,
                                 const std::string& help) {
  const auto set = [name, &target](double seconds) {
    if (std::isnan(seconds)) throw CLI::ValidationError(name, "must be a number");
    target = from_seconds(seconds);
  };
  command.add_option_function<double>(name, set, help)
      ->check(CLI::Range(range.least, range.most).description(""))
      ->type_name("SECONDS");
}

}  // namespace plugboard::process
