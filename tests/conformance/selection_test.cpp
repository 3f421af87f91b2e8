#include <algorithm>

#include "support/checker.hpp"

namespace plugboard::test {
namespace {

TEST_F(Checker, ABaselineExcusesWhatItListsAndWhatThatBlocks) {
  const std::string baseline =
      data.write("baseline.txt", "\xef\xbb\xbf# Known\r\n\r\n  tools/name-valid  # being renamed\r\n");
  const Finished known = check_mock({"bad-tool-name"}, {"--baseline", baseline}, "webcodex");
  EXPECT_EQ(known.status, 0);
  EXPECT_CONTAINS(known.out, "KNOWN tools/name-valid");
  EXPECT_EQ(at(report, "conformant"), "false");
  EXPECT_EQ(check_mock({"bad-tool-name", "wrong-version"}, {"--baseline", baseline}, "webcodex").status, 1);
}

TEST_F(Checker, AStaleBaselineEntryFails) {
  const std::string baseline = data.write("baseline.txt", "# With CR alone\rjson/utf-8\rcall/answered");
  const Finished stale = check_mock({}, {"--baseline", baseline}, "webcodex");
  EXPECT_EQ(stale.status, 1);
  EXPECT_CONTAINS(stale.out, "STALE json/utf-8 passes now");
  EXPECT_LACKS(stale.out, "STALE call/answered");  // It was skipped.
  EXPECT_EQ(check_mock({}, {"--baseline", baseline, "--only", "tools/*"}, "webcodex").status, 0);
}

TEST_F(Checker, RefusesBadOptions) {
  const std::pair<Words, std::string> cases[] = {
      {{"--baseline", data.write("typo.txt", "\njson/utf8")}, "line 2"},
      {{"--baseline", data.write("wide.txt", std::string("\xff\xfej\0", 4))}, "UTF-16"},
      {{"--baseline", (data.path() / "none.txt").string()}, "cannot be read"},
      {{"--timeout", "nan"}, "must be a number"},
      {{"--html", report_file}, "cannot both go"},
      {{"--shard", "0/2"}, "from 1 to N"},
      {{"--shard", "3/2"}, "from 1 to N"},
      {{"--shard", "two"}, "from 1 to N"}};
  for (const auto& [arguments, reason] : cases) {
    const Finished refused = check_mock({}, arguments);
    EXPECT_EQ(refused.status, 2);
    EXPECT_CONTAINS(refused.err, reason);
  }
}

TEST_F(Checker, ShardsShareOutTheRulesAndMissNothing) {
  const auto over_shards = [&](const Words& faults, int shards, const std::string& status) {
    Words all;
    for (int shard = 1; shard <= shards; ++shard) {
      check_mock(faults, {"--exercise", "--shard", std::to_string(shard) + "/" + std::to_string(shards)}, "acp");
      std::ranges::copy(rules_with(status), std::back_inserter(all));
    }
    std::ranges::sort(all);
    return all;
  };
  EXPECT_EQ(over_shards({}, 3, "pass"), over_shards({}, 1, "pass"));
  EXPECT_EQ(over_shards({"no-agent-info"}, 3, "fail"), Words{"initialize/agent-info"});
  // Only one conversation shows this fault, and not in every shard.
  EXPECT_EQ(over_shards({"option-without-kind"}, 5, "fail").at(0), "request/shape");
}

}  // namespace

}  // namespace plugboard::test
