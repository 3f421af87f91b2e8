#include <fmt/core.h>

#include "plugboard/mock_orca/exchange.hpp"
#include "plugboard/mock_orca/generation.hpp"
#include "plugboard/process/output.hpp"
#include "plugboard/wire/version.hpp"

namespace plugboard::mock_orca {
namespace {

Output help() {
  std::string text =
      "A stand-in for the Orca CLI. Its state is in MOCK_ORCA_DIR, and it always answers in JSON.\n"
      "MOCK_ORCA_GENERATION says which Orca it plays: older, the default, or current.\n\n";
  for (const Command& command : all_commands())
    text += fmt::format("  {} {}{}\n", command.name, command.usage, command.has_concise_view() ? " [--full]" : "");
  text += "\nExamples:\n";
  text += "  plugboard-mock-orca worktree list\n\n";
  text += "  plugboard-mock-orca mock fault --on worker-start --kind hang\n";
  return {text};
}

Output output_for(const Words& words) {
  try {
    plays_current_orca();
  } catch (const std::invalid_argument& problem) {
    return {"", 2, fmt::format("plugboard-mock-orca: {}\n", problem.what())};
  }
  if (words.empty() || words[0] == "--help") return help();
  if (words[0] == "--version") return {fmt::format("plugboard-mock-orca {}\n", version())};
  return answer(words);
}

}  // namespace
}  // namespace plugboard::mock_orca

int main(int argc, char** argv) {
  using namespace plugboard;
  const auto output = mock_orca::output_for({argv + 1, argv + argc});
  try {
    process::print(output.text);
  } catch (const process::OutputError& error) {
    process::print_aside(fmt::format("plugboard-mock-orca: {}\n", error.what()));
    return 2;
  }
  process::print_aside(output.error_text);
  return output.status;
}
