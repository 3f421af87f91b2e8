#include "plugboard/conformance/machine.hpp"

#include <algorithm>
#include <cctype>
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
        "executable not found",
        "needs to be installed",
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

// FileNotFoundError has ENOTFOUND inside it.
bool starts_word_in(std::string_view text, std::string_view sign) {
  for (std::size_t at = text.find(sign); at != std::string_view::npos; at = text.find(sign, at + 1)) {
    const std::string_view before = text.substr(0, at);
    // The text may be JSON, where a line end is a letter too.
    if (before.empty() || before.ends_with("\\n") || !std::isalpha(static_cast<unsigned char>(before.back())))
      return true;
  }
  return false;
}

}  // namespace

std::optional<std::string_view> machine_trouble(std::string_view text) {
  const std::string lower = boost::to_lower_copy(std::string(text));
  const auto has = [&](std::string_view sign) { return starts_word_in(lower, sign); };
  // A mistake in the code may well be about a variable called api_key.
  constexpr std::string_view kMistakes[] = {"nameerror", "referenceerror", "syntaxerror", "attributeerror",
                                            "is not a function"};
  if (std::ranges::any_of(kMistakes, has)) return std::nullopt;
  for (const Lack& lack : lacks()) {
    if (std::ranges::any_of(lack.signs, has)) return lack.what;
  }
  return std::nullopt;
}

}  // namespace plugboard::conformance
