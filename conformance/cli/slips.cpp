#include "plugboard/conformance/cli/slips.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/wire/spelling.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::conformance {
namespace {

constexpr std::string_view kPlaceholders[] = {"{agent}", "{plugin}", "{server}", "{config}", "{cwd}"};

std::vector<std::string> misplaced_options(const std::vector<std::string>& command) {
  // Only those that a plugin is unlikely to have itself.
  constexpr std::string_view kOwnOptions[] = {"--exercise", "--watch",    "--calls",
                                              "--fail-on",  "--baseline", "--write-baseline"};
  std::vector<std::string> notices;
  for (const std::string_view option : kOwnOptions) {
    if (std::ranges::count(command, option) > 0)
      notices.push_back(fmt::format("{} stands after --, so it goes to the plugin and not to the checker", option));
  }
  return notices;
}

bool names_the_mock(const std::string& word) {
  return std::ranges::any_of(
      kPlaceholders, [&](std::string_view each) { return each != "{cwd}" && word.find(each) != std::string::npos; });
}

std::vector<std::string> slips_in_placeholders(const Arguments& arguments) {
  std::vector<std::string> notices;
  for (const std::string& word : arguments.command) {
    const auto meant = word.starts_with('{') ? wire::likely_meant(word, kPlaceholders) : std::nullopt;
    if (meant) notices.push_back(fmt::format("{} is not replaced; did you mean {}?", wire::printable(word), *meant));
  }
  if (arguments.dialect.empty() && std::ranges::none_of(arguments.command, names_the_mock)) {
    notices.emplace_back(
        "the command does not name the mock, so it is checked as an ACP client, with the agent as its last argument; "
        "for an MCP client, put {server} in it");
  }
  return notices;
}

}  // namespace

std::vector<std::string> slips_in_command(const Arguments& arguments) {
  if (arguments.command.empty()) return {};
  if (arguments.job == Job::check_plugin) return misplaced_options(arguments.command);
  if (arguments.job == Job::check_client) return slips_in_placeholders(arguments);
  return {};
}

std::string advice_on_extra_word(const std::string& word, const std::vector<std::string>& options) {
  if (!word.starts_with('-')) return "A command to check goes after --.";
  const std::vector<std::string_view> known(options.begin(), options.end());
  const auto meant = wire::likely_meant(word, known);
  return meant ? fmt::format("Did you mean {}?", *meant) : "";
}

}  // namespace plugboard::conformance
