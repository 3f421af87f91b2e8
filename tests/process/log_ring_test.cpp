#include "plugboard/process/log_ring.hpp"

#include "support/harness.hpp"

namespace plugboard::test {
namespace {

TEST(LogRing, HidesASecretEvenWhereOnlyItsStartIsQuoted) {
  process::LogRing log;
  log.append("sk-0123456789 found \"sk-01234...\" and so on...");
  log.conceal("sk-0123456789");
  EXPECT_EQ(log.last_lines(), Words{"[redacted] found \"[redacted]...\" and so on..."});
}

TEST(LogRing, KeepsTheLastLinesWithinItsLimit) {
  process::LogRing log;
  for (int i = 0; i < 100'000; ++i) log.append("line " + std::to_string(i) + "\r\n");
  log.append("unfinished");
  log.note("ours");
  EXPECT_EQ(log.last_lines(3), (Words{"line 99999", "unfinished", "ours"}));

  log.append(std::string(1'000'000, 'x'));
  EXPECT_TRUE(log.last_lines() == Words{std::string(process::LogRing::kKeptBytes, 'x')});
}

TEST(LogRing, ShowsNoPartOfASecretThatItsLimitOrAWriteHasCut) {
  const std::string key = "sk-SECRETabcdef0123456789";
  process::LogRing log;
  log.conceal(key);
  log.append(std::string(100'000, '.') + key + std::string(process::LogRing::kKeptBytes - 30, '.') +
             "\nkey sk-SECRETab");
  const Words lines = log.last_lines();
  EXPECT_LACKS(lines.front(), "6789");
  EXPECT_EQ(lines.back(), "key [redacted]");
}

}  // namespace
}  // namespace plugboard::test
