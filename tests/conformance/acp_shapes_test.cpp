#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "plugboard/conformance/rules/acp/shapes.hpp"
#include "support/harness.hpp"

namespace plugboard::test {
namespace {

using conformance::acp::ShapeFault;

// What the checker leaves unread, since it is a finding whatever it holds, or has no one shape.
bool is_unread(wire::JsonView value) {
  const std::string kind = value["update"]["sessionUpdate"].string();
  return kind.starts_with("plan_") || kind.starts_with("compaction_") || kind.starts_with("session_message") ||
         kind == "notice" || kind == "subagent_update";
}

TEST(AcpShapes, AgreeWithTheOfficialSchema) {
  const Finished cases = run({tool("tools/bun"), "--no-install", source_path("tests/conformance/acp-schema-cases.ts")});
  ASSERT_EQ(cases.status, 0) << cases.err;
  std::set<std::string> without_shape;
  std::map<bool, int> compared;
  int disagreements = 0;
  std::istringstream lines(cases.out);
  for (std::string line; std::getline(lines, line) && disagreements < 10;) {
    const auto [shape, value, valid, mutated] = wire::JsonView(line).pick("shape", "value", "valid", "mutated");
    if (!conformance::acp::has_shape(shape.string())) without_shape.insert(shape.string());
    if (without_shape.contains(shape.string()) || (is_unread(value) && !valid.is_true())) continue;
    const auto faults = conformance::acp::check_shape(shape.string(), value);
    const bool fits = mutated.is_true() ? std::ranges::count(faults, ShapeFault::Kind::mismatch, &ShapeFault::kind) == 0
                                        : faults.empty();
    ++compared[valid.is_true()];
    if (fits == valid.is_true()) continue;
    ++disagreements;
    ADD_FAILURE() << (faults.empty() ? "accepted" : faults.back().message) << "\n" << line;
  }
  EXPECT_EQ(without_shape, (std::set<std::string>{"elicitation/create params", "elicitation/create result"}));
  EXPECT_GT(compared[true], 1000);
  EXPECT_GT(compared[false], 1000);
  std::cout << compared[true] << " valid and " << compared[false] << " invalid values compared\n";
}

}  // namespace

}  // namespace plugboard::test
