#include "support/harness.hpp"

namespace plugboard::test {
namespace {

TEST(Soak, AShortOneLosesNoCall) {
  const Words options{"--program",    program("plugboard"), "--plugins=18",
                      "--clients=12", "--calls=2000",       "--calls-per-fault=50"};
  const Finished soak = run(typescript_command("tests/soak/main.ts", options));
  EXPECT_EQ(soak.status, 0) << soak.out << soak.err;
  EXPECT_CONTAINS(soak.out, "outcome_unknown");
  EXPECT_CONTAINS(soak.out, " calls through /mcp");
  EXPECT_LACKS(soak.out, "\n0 calls through /mcp");
}

}  // namespace
}  // namespace plugboard::test
