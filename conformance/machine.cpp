#include "plugboard/conformance/machine.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include <boost/algorithm/string/case_conv.hpp>

namespace plugboard::conformance {
namespace {

struct Lack {
  std::string_view what;
  std::vector<std::string_view> signs;  // In lower case.
};

const std::vector<Lack>& lacks() {
  static const std::vector<Lack> all{
      {"a program or package that is not installed or built here",
       {"modulenotfounderror",
        "no module named",
        "cannot find module",
        "cannot find package",
        "module not found",
        "command not found",
        "is not installed",
        "not found on path",
        "not found in path",
        "executable file not found",
        "error while loading shared libraries",
        "npm error",
        "npm err!",
        "no solution found when resolving",
        "failed to download",
        "failed to fetch",
        "failed to build",
        "no interpreter found",
        "no required module provides",
        "missing go.sum entry",
        "go.mod requires go",
        "can't open file"}},
      {"a login or a key",
       {"not logged in", "not authenticated", "unauthenticated", "unauthorized", "authentication required",
        "authentication is required", "login required", "please log in", "please login", "please sign in",
        "not signed in", "api key", "api_key", "api-key", "apikey", "no credentials", "missing credential",
        "credentials not found"}},
      {"a service that cannot be reached",
       {"econnrefused", "connection refused", "enotfound", "eai_again", "enetunreach", "network is unreachable",
        "name resolution", "name or service not known", "could not resolve host", "no such host", "dns error",
        "fetch failed", "cannot connect to", "could not connect to", "failed to connect to", "unable to connect"}}};
  return all;
}

}  // namespace

std::optional<std::string_view> machine_trouble(std::string_view text) {
  const std::string lower = boost::to_lower_copy(std::string(text));
  for (const Lack& lack : lacks()) {
    if (std::ranges::any_of(lack.signs, [&](std::string_view sign) { return lower.find(sign) != std::string::npos; }))
      return lack.what;
  }
  return std::nullopt;
}

std::string_view question_at_end_of(std::string_view output) {
  constexpr std::string_view kChoices[] = {"[y/n]", "(y/n)", "(y)", "[yes/no]", "(yes/no)"};
  const std::string_view text = output.substr(0, output.find_last_not_of(" \r\n") + 1);
  const std::string_view line = text.substr(text.rfind('\n') + 1);
  const std::string lower = boost::to_lower_copy(std::string(line));
  const bool offers_choice =
      std::ranges::any_of(kChoices, [&](std::string_view choice) { return lower.find(choice) != std::string::npos; });
  const bool leaves_line_open = !output.ends_with('\n') && (line.ends_with('?') || output.ends_with(": "));
  return !line.starts_with('{') && (offers_choice || leaves_line_open) ? line : std::string_view();
}

}  // namespace plugboard::conformance
