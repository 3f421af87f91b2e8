#include "plugboard/process/environment.hpp"
#include "support/harness.hpp"

namespace plugboard::test {
namespace {

// A browser, and a file of scenarios in this folder.
class InBrowser : public ::testing::TestWithParam<std::tuple<std::string, std::string>> {};

TEST_P(InBrowser, ThePageWorks) {
  const auto& [browser, scenarios] = GetParam();
  const std::string programs = std::filesystem::path(program("plugboard")).parent_path().string();
  const Finished driven = run(typescript_command("tests/pages/" + scenarios + ".ts", {browser}), "",
                              {{"PATH", programs + ":" + process::variable("PATH").value_or("")}});
  EXPECT_EQ(driven.status, 0) << driven.out << driven.err;
}

std::string browser_and_scenarios(const ::testing::TestParamInfo<InBrowser::ParamType>& info) {
  const auto& [browser, scenarios] = info.param;
  return param_as_name({browser + "_" + scenarios, info.index});
}

INSTANTIATE_TEST_SUITE_P(Pages, InBrowser,
                         ::testing::Combine(::testing::Values("chromium", "firefox"),
                                            ::testing::Values("inspector/states", "inspector/calls", "inspector/chat",
                                                              "inspector/traffic", "inspector/check", "report")),
                         browser_and_scenarios);

}  // namespace
}  // namespace plugboard::test
