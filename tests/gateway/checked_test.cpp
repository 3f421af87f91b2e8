// The gateway as a server under our own checker.
#include "support/checker.hpp"

namespace plugboard::test {
namespace {

class GatewayChecked : public Checker {
 protected:
  Words with_gateway(Words arguments) {
    for (const std::string dialect : {"executa", "webcodex", "mcp"}) data.add_mock(dialect, "", {}, dialect);
    arguments.insert(arguments.end(), {"--exercise", "--dialect", "mcp", "--", program("plugboard"), "mcp",
                                       "--data-dir", data.path().string(), "--list-timeout=600"});
    return arguments;
  }
};

TEST_F(GatewayChecked, IsConformantInEveryRevision) {
  const Finished finished = check(with_gateway({"--fail-on", "should"}));
  EXPECT_EQ(finished.status, 0) << finished.out;
  EXPECT_LACKS(finished.out, "ALSO");
  EXPECT_CONTAINS(finished.out, "It also speaks 2025-11-25, 2025-06-18, 2025-03-26, 2024-11-05");
}

TEST_F(GatewayChecked, SurvivesGeneratedConversations) {
  const Finished finished = run(with_gateway({program("plugboard-check"), "fuzz", "--seed", "1", "--runs", "30"}));
  EXPECT_EQ(finished.status, 0) << finished.out << finished.err;
}

}  // namespace
}  // namespace plugboard::test
