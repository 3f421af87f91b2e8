#include <algorithm>
#include <map>
#include <set>

#include "plugboard/conformance/rules/acp/shapes.hpp"
#include "support/harness.hpp"

namespace plugboard::test {
namespace {

using conformance::acp::ShapeFault;

Finished cases_from(const std::string& schema) {
  return run(typescript_command("tests/conformance/acp-schema-cases.ts", {schema}));
}

// The schema takes a terminal login with bad arguments for a login of the plain kind. A client does not.
bool has_terminal_login(wire::JsonView value) {
  return std::ranges::any_of(value["authMethods"].elements(),
                             [](wire::JsonView method) { return method["type"].equals("terminal"); });
}

TEST(AcpShapes, AcceptAllOfThePreview) {
  const Finished cases = cases_from("acp-current/schema/v1/schema.unstable.json");
  ASSERT_EQ(cases.status, 0) << cases.err;
  int compared = 0;
  for (const std::string& line : lines_of(cases.out)) {
    const auto [shape, value, mutated] = wire::JsonView(line).pick("shape", "value", "mutated");
    if (mutated.is_true()) continue;
    ++compared;
    for (const ShapeFault& fault : conformance::acp::check_shape(shape.string(), value))
      ADD_FAILURE() << fault.message << "\n" << line;
  }
  EXPECT_GT(compared, 100);
}

TEST(AcpShapes, AgreeWithTheOfficialSchema) {
  const Finished cases = cases_from("acp-current/schema/v1/schema.json");
  ASSERT_EQ(cases.status, 0) << cases.err;
  std::set<std::string> without_shape;
  std::map<bool, int> compared;
  constexpr int kMostReported = 10;
  int disagreements = 0;
  for (const std::string& line : lines_of(cases.out)) {
    if (disagreements == kMostReported) break;
    const auto [shape, value, valid, mutated] = wire::JsonView(line).pick("shape", "value", "valid", "mutated");
    if (!conformance::acp::has_shape(shape.string())) without_shape.insert(shape.string());
    if (without_shape.contains(shape.string()) || (has_terminal_login(value) && valid.is_true() && mutated.is_true()))
      continue;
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
