#include <map>
#include <random>

#include "orca/fixture.hpp"
#include "plugboard/wire/scanner.hpp"

namespace plugboard::test {
namespace {

namespace fs = std::filesystem;

class OrcaKills : public ::testing::TestWithParam<std::tuple<std::string, int>> {};

#ifdef __SANITIZE_ADDRESS__
constexpr int kSeeds = 1;
constexpr int kRuns = 20;
#else
constexpr int kSeeds = 3;
constexpr int kRuns = 100;
#endif
INSTANTIATE_TEST_SUITE_P(Seed, OrcaKills,
                         ::testing::Combine(::testing::Values("older", "current"), ::testing::Range(0, kSeeds)));

TEST_P(OrcaKills, NoIntentLaunchesTwice) {
  const auto& [generation, seed] = GetParam();
  std::mt19937 random(seed);
  const OrcaSite pattern(generation);
  pattern.open_run();
  std::map<std::string, int> seen;
  for (int i = 0; i < kRuns; ++i) {
    const OrcaSite site(generation);
    site.folder.write("orca/orca.json", pattern.state());
    // They stay, so that a CLI whose plugin was killed goes on beside the next try.
    std::vector<std::unique_ptr<Program>> tries;
    std::string trace = "run " + std::to_string(i);
    for (auto kills = 1 + random() % 2; kills > 0; --kills) {
      const std::string victim = random() % 3 ? "plugboard-orca" : "plugboard-mock-orca";
      const size_t step = 1 + random() % (site.is_current() ? 30 : 40);
      trace += ", " + victim + " at " + std::to_string(step);
      tries.push_back(site.call_with_kill("start_worker", OrcaSite::launch(), victim, step));
      tries.back()->wait();
    }
    SCOPED_TRACE(trace);
    const std::string before = fs::exists(site.record) ? text_at(read_file(site.record), "status") : "none";
    const std::string outcome = site.outcome("start_worker", OrcaSite::launch());
    for (const auto& plugin : tries) plugin->wait_for_group();

    ASSERT_EQ(outcome, before == "none" || before == "confirmed" ? "ok" : "operation_unresolved");
    // An older Orca also sees the try that it refuses for --full.
    ASSERT_LE(site.commands_with("worker-start"), site.is_current() ? 1 : 2);
    ASSERT_LE(site.count("workers"), 1);
    ASSERT_GE(site.count("workers"), outcome == "ok" ? 1 : 0);
    for (const auto& file : fs::directory_iterator(site.journal))
      ASSERT_FALSE(file.path().extension() == ".json" && !wire::is_valid_json(read_file(file))) << file;
    ++seen[before + (site.count("workers") > 0 ? ", launched" : "")];
  }
  for (const auto& [situation, runs] : seen) std::cout << situation << ": " << runs << '\n';
  // The kills must have fallen on each side of each step.
  EXPECT_GE(seen.size(), kRuns < 100 ? 3 : 5);
}

}  // namespace
}  // namespace plugboard::test
