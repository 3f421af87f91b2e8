#include "plugboard/rpc/traffic_tap.hpp"

#include <algorithm>

#include "plugboard/dialects/acp/protocol.hpp"
#include "support/harness.hpp"

namespace plugboard::test {
namespace {

const std::string kKey = "sk-SECRETabcdef0123456789";

TEST(TrafficTap, CutsNoSecretInALineTooLongToWaitFor) {
  rpc::Redactor redactor;
  redactor.log().conceal(kKey);
  std::string shown;
  rpc::TrafficTap tap(dialects::acp::protocol(), redactor, [&](const rpc::Traffic& entry) { shown += entry.data; });
  std::string line;
  for (int i = 0; i < 20'000; ++i) line += kKey + "/";
  for (std::size_t at = 0; at < line.size(); at += 4001)
    tap.wrote(rpc::Side::log, std::string_view(line).substr(at, 4001));
  tap.flush();
  EXPECT_EQ(shown.find_first_not_of("[redacted]/"), std::string::npos);
  EXPECT_EQ(std::ranges::count(shown, '/'), 20'000);
}

TEST(TrafficTap, WaitsForAllTheLinesOfASecret) {
  rpc::Redactor redactor;
  redactor.log().conceal(kKey);
  std::string shown;
  rpc::TrafficTap tap(dialects::acp::protocol(), redactor, [&](const rpc::Traffic& entry) { shown += entry.data; });
  for (const std::string_view write : {"key sk-SECRETab\n", "  cdef0123456789\n", "next\n"})
    tap.wrote(rpc::Side::log, write);
  EXPECT_EQ(shown, "key [redacted]\nnext\n");
}

}  // namespace
}  // namespace plugboard::test
