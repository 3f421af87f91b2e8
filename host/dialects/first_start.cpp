#include <algorithm>
#include <sstream>

#include <fmt/core.h>

#include "plugboard/dialects/manifest.hpp"
#include "plugboard/process/program_name.hpp"

namespace plugboard::dialects {
namespace {

constexpr auto kFirstStartTime = std::chrono::seconds(120);

struct Launcher {
  std::string_view program;
  std::string_view verb;  // Empty if it needs none.
  std::string_view work;
};

constexpr std::string_view kInstalling = "installing packages";
constexpr std::string_view kCompiling = "compiling";
constexpr Launcher kLaunchers[] = {
    {"uv", "run", kInstalling},   {"uvx", "", kInstalling},      {"pipx", "run", kInstalling},
    {"pixi", "run", kInstalling}, {"hatch", "run", kInstalling}, {"npx", "", kInstalling},
    {"npm", "exec", kInstalling}, {"pnpx", "", kInstalling},     {"pnpm", "dlx", kInstalling},
    {"yarn", "dlx", kInstalling}, {"bunx", "", kInstalling},     {"bun", "x", kInstalling},
    {"go", "run", kCompiling},    {"cargo", "run", kCompiling},  {"dotnet", "run", kCompiling}};

// A launcher may stand behind a wrapper, as in `env X=1 uv run` or `sh -c "go run ."`.
std::vector<std::string> words_in(const std::vector<std::string>& command) {
  std::vector<std::string> words;
  for (const std::string& argument : command) {
    std::istringstream text(argument);
    for (std::string word; text >> word;) words.push_back(process::program_name(word));
  }
  return words;
}

}  // namespace

void allow_for_first_start(Manifest& manifest) {
  if (manifest.timeouts.start) return;
  const std::vector<std::string> words = words_in(manifest.command);
  for (const auto& [program, verb, work] : kLaunchers) {
    const auto named = std::ranges::find(words, program);
    if (named == words.end()) continue;
    if (!verb.empty() && std::find(named, words.end(), verb) == words.end()) continue;
    manifest.timeouts.start = kFirstStartTime;
    manifest.slow_start = fmt::format("{} may be {}", program, work);
    return;
  }
}

}  // namespace plugboard::dialects
