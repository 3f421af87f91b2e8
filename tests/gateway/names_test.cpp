#include "plugboard/gateway/names.hpp"

#include <rapidcheck.h>

#include "support/harness.hpp"

namespace plugboard::test {
namespace {

std::string offered_name(const std::string& plugin, const std::string& tool, const gateway::Options& options = {}) {
  return gateway::Naming(plugin, options).offered_name(tool);
}

// Clients store these names in their permissions, so they may never change.
TEST(GatewayNames, AreAsReleased) {
  EXPECT_EQ(offered_name("notes", "read_file"), "notes__read_file");
  EXPECT_EQ(offered_name("a-plugin-with-a-rather-long-id", "read"), "a-plugin-with-a-rather-long-id__read");
  EXPECT_EQ(offered_name("notes", "files.read"), "notes__files_read-601e4e");
  EXPECT_EQ(offered_name("acme.notes", "read"), "acme_notes-b9b67d__read");
  EXPECT_EQ(offered_name("notes", std::string(60, 'x')), "notes__" + std::string(34, 'x') + "-42f2d9");
  EXPECT_EQ(offered_name("acme.notes", "read", {.bare_names = true}), "read");
}

TEST(GatewayNames, AreSafeAndDistinctAndLeadToTheirPlugin) {
  const auto piece = rc::gen::element<std::string>("a", "_", "__", ".", "-", "/", "é", std::string(20, 'x'));
  const auto name =
      rc::gen::map(rc::gen::nonEmpty(rc::gen::resize(5, rc::gen::container<Words>(piece))), [](const Words& pieces) {
        std::string joined;
        for (const std::string& each : pieces) joined += each;
        return joined;
      });
  EXPECT_TRUE(rc::check([&] {
    const gateway::Options options{.max_name_length =
                                       *rc::gen::inRange(gateway::kShortestNameLimit, gateway::kLongestNameLimit)};
    const auto plugins = *rc::gen::container<std::set<std::string>>(4, name);
    const auto tools = *rc::gen::container<std::set<std::string>>(4, name);
    std::set<std::string> seen;
    for (const std::string& plugin : plugins) {
      for (const std::string& tool : tools) {
        const std::string offered = offered_name(plugin, tool, options);
        RC_ASSERT(offered.size() <= options.max_name_length);
        RC_ASSERT(offered.find_first_not_of("0123456789abcdefx_-") == std::string::npos);
        RC_ASSERT(seen.insert(offered).second);
        for (const std::string& other : plugins)
          RC_ASSERT(gateway::Naming(other, options).without_prefix(offered).has_value() == (other == plugin));
      }
    }
  }));
}

}  // namespace
}  // namespace plugboard::test
