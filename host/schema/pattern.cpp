#include "plugboard/schema/pattern.hpp"

#include <re2/re2.h>

namespace plugboard::schema {
namespace {

// ECMAScript's \s, which is wider than RE2's.
constexpr std::string_view kSpaces = R"(\s\v\p{Z}\x{feff})";

// From ECMAScript's spelling.
std::string in_re2_syntax(std::string_view source) {
  std::string translated;
  bool is_in_class = false;
  while (!source.empty()) {
    std::size_t taken = source.starts_with('\\') ? 2 : 1;
    if (source.starts_with("\\u{")) {
      translated += "\\x";
    } else if (source.starts_with("\\u") && source.size() >= 6) {
      translated.append("\\x{").append(source.substr(2, 4)).append("}");
      taken = 6;
    } else if (source.starts_with("\\s")) {
      translated += is_in_class ? std::string(kSpaces) : "[" + std::string(kSpaces) + "]";
    } else if (source.starts_with("[^]") && !is_in_class) {
      translated += "(?s:.)";
      taken = 3;
    } else {
      if (source.front() == '[' || source.front() == ']') is_in_class = source.front() == '[';
      translated += source.substr(0, taken);
    }
    source.remove_prefix(std::min(taken, source.size()));
  }
  return translated;
}

}  // namespace

std::optional<bool> Pattern::is_found_in(std::string_view text) const {
  constexpr std::size_t kMaxSourceBytes = 8 * 1024;
  // At its slowest, RE2 takes a step for each instruction and byte.
  constexpr std::size_t kMaxSteps = 20'000'000;
  if (source_.size() > kMaxSourceBytes) return std::nullopt;
  if (!compiled_) {
    RE2::Options options(RE2::Quiet);
    options.set_max_mem(512 * 1024);
    compiled_ = std::make_shared<const RE2>(in_re2_syntax(source_), options);
  }
  if (!compiled_->ok() || static_cast<std::size_t>(compiled_->ProgramSize()) * text.size() > kMaxSteps)
    return std::nullopt;
  // Debian 13's RE2 takes Abseil's own string_view, which a standard one does not convert to.
  return RE2::PartialMatch({text.data(), text.size()}, *compiled_);
}

}  // namespace plugboard::schema
