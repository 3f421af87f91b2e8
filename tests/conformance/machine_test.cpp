#include "plugboard/conformance/machine.hpp"

#include <gtest/gtest.h>

namespace plugboard::test {
namespace {

TEST(MachineTrouble, IsReadOnlyFromWholeWords) {
  EXPECT_EQ(conformance::machine_trouble("getaddrinfo ENOTFOUND api"), "a service that cannot be reached");
  EXPECT_EQ(conformance::machine_trouble("set OPENAI_API_KEY"), "a login or a key");
  EXPECT_EQ(conformance::machine_trouble("FileNotFoundError: state.tmp"), std::nullopt);
}

TEST(MachineTrouble, NeedsMoreThanTheNameOfAKey) {
  EXPECT_EQ(conformance::machine_trouble("Cannot read properties of undefined (reading 'apiKey')"), std::nullopt);
  EXPECT_EQ(conformance::machine_trouble("KeyError: 'api_key'"), std::nullopt);
  EXPECT_EQ(conformance::machine_trouble("KeyError: 'GITHUB_TOKEN'"), "a variable in its environment");
  EXPECT_EQ(conformance::machine_trouble("GITHUB_TOKEN environment variable is required"),
            "a variable in its environment");
  EXPECT_EQ(conformance::machine_trouble("Please run `agent login` first"), "a login or a key");
}

}  // namespace
}  // namespace plugboard::test
