#pragma once

// jsoncons, fitted for schemas that strangers wrote. As it comes, its patterns can overflow the stack or backtrack for
// ever, a "$ref" can loop or multiply the work without end, and "uniqueItems" takes quadratic time. It has no setting
// for any of these, so this file replaces three of its parts. Only validator.cpp includes it.

#include <chrono>
#include <regex>

#include <jsoncons/json.hpp>

#include "plugboard/schema/pattern.hpp"

namespace plugboard::schema {

// A type of our own, so that the replacements below are not those of a program that uses jsoncons too.
struct OwnPolicy : jsoncons::sorted_policy {};
using Json = jsoncons::basic_json<char, OwnPolicy>;

struct GaveUp {
  const char* reason;
};

// The limits of the validation that is under way on this thread.
struct Budget {
  std::chrono::steady_clock::time_point deadline;
  int depth = 0;
  bool guess = true;  // For a pattern that cannot be matched.
  bool has_guessed = false;

  void check_deadline() const {
    if (std::chrono::steady_clock::now() > deadline) throw GaveUp{"it takes too long"};
  }
};
inline thread_local Budget budget;

}  // namespace plugboard::schema

// Inside jsoncons::jsonschema, the name std::regex now finds this one.
namespace jsoncons::jsonschema::std {
using namespace ::std;

struct regex : plugboard::schema::Pattern {
  enum Syntax { ECMAScript };
  regex(::std::string source, Syntax /*syntax*/) : Pattern(::std::move(source)) {}
};

inline bool regex_search(::std::string_view text, const regex& pattern) {
  using plugboard::schema::budget;
  budget.check_deadline();
  const auto is_found = pattern.is_found_in(text);
  if (!is_found.has_value()) budget.has_guessed = true;
  return is_found.value_or(budget.guess);
}

}  // namespace jsoncons::jsonschema::std

#include <jsoncons_ext/jsonschema/jsonschema.hpp>

namespace jsoncons::jsonschema {

// Every schema and every keyword is entered through this.
template <>
inline walk_result validator_base<plugboard::schema::Json>::validate(
    const eval_context<plugboard::schema::Json>& context, const plugboard::schema::Json& instance,
    const jsonpointer::json_pointer& instance_location, evaluation_results& results, error_reporter& reporter,
    plugboard::schema::Json& patch) const {
  using namespace plugboard::schema;
  constexpr int kMaxDepth = 600;
  budget.check_deadline();
  if (const auto* const keyword = dynamic_cast<const keyword_validator<Json>*>(this)) {
    const std::string& name = keyword->keyword_name();
    if (name == "format" || name == "contentEncoding" || name == "contentMediaType") return walk_result::advance;
  }
  ++budget.depth;
  if (budget.depth > kMaxDepth) throw GaveUp{R"(its "$ref" loops, or nests too deep)"};
  const walk_result result = do_validate(context, instance, instance_location, results, reporter, patch);
  --budget.depth;
  return result;
}

template <>
inline bool unique_items_validator<plugboard::schema::Json>::array_has_unique_items(const plugboard::schema::Json& a) {
  const auto items = a.array_range();
  for (auto item = items.begin(); item != items.end(); ++item) {
    plugboard::schema::budget.check_deadline();
    if (std::find(items.begin(), item, *item) != item) return false;
  }
  return true;
}

}  // namespace jsoncons::jsonschema
