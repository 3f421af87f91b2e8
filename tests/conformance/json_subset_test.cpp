#include "plugboard/conformance/json_subset.hpp"

#include <gtest/gtest.h>

namespace plugboard::test {
namespace {

TEST(Subset, NamesTheFirstDifference) {
  const auto difference = [](std::string_view value, std::string_view expected) {
    return conformance::find_difference(wire::JsonView(value), wire::JsonView(expected), "r").value_or("none");
  };
  EXPECT_EQ(difference(R"({"a":[{"b":3.0,"c":1}],"d":0})", R"({"a":[{"b":3}]})"), "none");
  EXPECT_EQ(difference(R"({"a":[{"b":4}]})", R"({"a":[{"b":3}]})"), "r.a[0].b is 4, not 3");
  EXPECT_EQ(difference(R"({"a":[1]})", R"({"a":[]})"), "r.a is [1], not []");
  EXPECT_EQ(difference("{}", R"({"a":null})"), "r.a is absent, not null");
  EXPECT_NE(difference("9007199254740993", "9007199254740992"), "none");
}

}  // namespace
}  // namespace plugboard::test
