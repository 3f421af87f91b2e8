#include "plugboard/conformance/machine.hpp"

#include <algorithm>
#include <cctype>
#include <span>
#include <string>
#include <vector>

#include <boost/algorithm/string/case_conv.hpp>

namespace plugboard::conformance {
namespace {

constexpr std::string_view kLogin = "a login or a key";

struct Lack {
  std::string_view what;
  std::vector<std::string_view> signs;  // In lower case.
};

const std::vector<Lack>& lacks() {
  static const std::vector<Lack> all{
      {"a program or package that is not installed or built here, or is misspelt",
       {"modulenotfounderror",
        "no module named",
        "cannot find module",
        "cannot find package",
        "module not found",
        "command not found",
        "is not recognized as an internal or external command",
        "python was not found",
        "dll load failed",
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
        "can't open file",
        "executable_unavailable",
        "no such built-in module"}},
      {kLogin,
       {"not logged in", "not authenticated", "unauthenticated", "unauthorized", "authentication required",
        "authentication is required", "login required", "please log in", "please login", "please sign in",
        "not signed in", "log in first", "login first", "login`", "login'", "run /login"}},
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

bool has_any(std::string_view text, std::span<const std::string_view> signs) {
  return std::ranges::any_of(signs, [&](std::string_view sign) { return starts_word_in(text, sign); });
}

// Python's complaint about os.environ["NAME"].
bool is_missing_variable(std::string_view text) {
  constexpr std::string_view kOpening = "KeyError: '";
  const std::size_t at = text.find(kOpening);
  if (at == std::string_view::npos) return false;
  const std::string_view rest = text.substr(at + kOpening.size());
  const std::string_view name = rest.substr(0, rest.find('\''));
  return name.size() > 3 && name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == std::string_view::npos;
}

}  // namespace

std::optional<std::string_view> machine_trouble(std::string_view text) {
  constexpr std::string_view kMistakes[] = {"nameerror",          "referenceerror",    "syntaxerror",
                                            "attributeerror",     "is not a function", "cannot read propert",
                                            "positional argument"};
  constexpr std::string_view kSecrets[] = {"api key", "api_key", "api-key", "apikey", "access token", "credential"};
  constexpr std::string_view kSettings[] = {"environment variable", "env var"};
  // A mistake in the code may well be about a variable called api_key, so the name alone is no sign.
  constexpr std::string_view kWants[] = {"missing", "require", "must",    "need",    "no ",      "not ",
                                         "set ",    "unset",   "invalid", "provide", "incorrect"};
  const std::string lower = boost::to_lower_copy(std::string(text));
  if (has_any(lower, kMistakes)) return std::nullopt;
  for (const Lack& lack : lacks()) {
    if (has_any(lower, lack.signs)) return lack.what;
  }
  const bool wants = has_any(lower, kWants);
  if (wants && has_any(lower, kSecrets)) return kLogin;
  if ((wants && has_any(lower, kSettings)) || is_missing_variable(text)) return "a variable in its environment";
  return std::nullopt;
}

bool refuses_version(std::string_view text) {
  constexpr std::string_view kSigns[] = {"unsupported protocol",    "unsupported wire",      "unsupported version",
                                         "version mismatch",        "incompatible protocol", "version not supported",
                                         "version is not supported"};
  return has_any(boost::to_lower_copy(std::string(text)), kSigns);
}

}  // namespace plugboard::conformance
