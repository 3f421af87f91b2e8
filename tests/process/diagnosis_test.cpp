#include "plugboard/process/diagnosis.hpp"

#include <gtest/gtest.h>

namespace plugboard::test {
namespace {

TEST(UnfinishedQuestion, IsOnlyALastLineThatAsks) {
  EXPECT_EQ(process::unfinished_question("Need x\nOk to proceed? (y) "), "Ok to proceed? (y) ");
  for (const char* output : {"Proceed?\n", "Downloading 45%", R"({"text": "Why? "})", ""})
    EXPECT_FALSE(process::unfinished_question(output)) << output;
}

}  // namespace
}  // namespace plugboard::test
