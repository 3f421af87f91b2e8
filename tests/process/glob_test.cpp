#include "plugboard/process/glob.hpp"

#include <gtest/gtest.h>

namespace plugboard::test {
namespace {

TEST(Glob, MatchesAsAShellDoesButAcrossSlashes) {
  using Pair = std::pair<std::string, std::string>;
  for (const auto& [glob, text] : std::vector<Pair>{{"", ""},
                                                    {"*", ""},
                                                    {"a*c", "a/b/c"},
                                                    {"*ab*c", "aab-abc"},
                                                    {"a?c", "a.c"},
                                                    {"[a-c]x", "bx"},
                                                    {"[!a-c]", "d"},
                                                    {"[]a]", "]"},
                                                    {"[a-]", "-"},
                                                    {"a[b", "a[b"},
                                                    {R"(\*\[)", "*["},
                                                    {"*]]]*", "[[[]]]"}}) {
    EXPECT_TRUE(process::matches_glob(glob, text)) << glob << " " << text;
  }
  for (const auto& [glob, text] : std::vector<Pair>{{"", "a"},
                                                    {"a", "A"},
                                                    {"a?", "a"},
                                                    {"*a", "ab"},
                                                    {"[!a-c]", "b"},
                                                    {"[a-c]", "-"},
                                                    {R"(\*)", "a"},
                                                    {"a\\", "a\\"}}) {
    EXPECT_FALSE(process::matches_glob(glob, text)) << glob << " " << text;
  }
}

}  // namespace
}  // namespace plugboard::test
