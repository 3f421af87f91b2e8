#include "support/harness.hpp"

namespace plugboard::test {
namespace {

class Fuzz : public ::testing::TestWithParam<std::string> {
 protected:
  Finished fuzz(const std::string& plugin, Words options = {}) const {
    options.insert(options.begin(), {program("plugboard-check"), "fuzz", plugin, "-o", saved});
    return run(options);
  }
  [[nodiscard]] int replay(const std::string& plugin) const {
    return run({program("plugboard-check"), "replay", saved, plugin}).status;
  }

  DataFolder data;
  std::string saved = (data.path() / "saved.jsonl").string();
};

INSTANTIATE_TEST_SUITE_P(, Fuzz, ::testing::ValuesIn(every_dialect()), param_as_name);

TEST_P(Fuzz, RaisesNothingOnTheSoundMock) {
  const Finished finished = fuzz(data.add_mock("sound", "", {}, GetParam()), {"--exercise", "--runs", "25"});
  EXPECT_EQ(finished.out, "No fault in 25 conversations of seed 1.\n");
  EXPECT_EQ(finished.status, 0);
}

TEST_P(Fuzz, CallsNoToolAndSendsNoPromptUnlessAllowed) {
  const std::string plugin = data.add_mock(
      "touchy", R"({"on": [{"method": ["echo", "@tool:echo", "session/prompt"], "exit": 1}]})", {}, GetParam());
  EXPECT_EQ(fuzz(plugin, {"--runs", "25"}).status, 0);
  EXPECT_EQ(fuzz(plugin, {"--exercise"}).status, 1);
}

TEST_F(Fuzz, FindsShrinksAndSavesPlantedBugs) {
  const std::tuple<std::string, std::string, std::string> bugs[] = {{"ora-ipc", "trips-on-split-header", " to 1.\n"},
                                                                    {"acp", "trips-after-cancel", " to 4.\n"},
                                                                    {"executa", "trips-on-health", " to 2.\n"}};
  for (const auto& [dialect, fault, moves] : bugs) {
    const std::string faulty = data.add_mock(fault, "", {fault}, dialect);
    const Finished found = fuzz(faulty, {"--seed", "3", "--runs", "300"});
    EXPECT_EQ(found.status, 1) << fault;
    EXPECT_CONTAINS(found.out, moves);
    EXPECT_CONTAINS(read_file(saved), R"("seed":3})");
    EXPECT_EQ(replay(faulty), 1) << fault;
    EXPECT_EQ(replay(data.add_mock("sound-" + fault, "", {}, dialect)), 0) << fault;
    EXPECT_EQ(run({program("plugboard-check"), "replay", saved}).status, 1) << fault;
  }
}

TEST_F(Fuzz, TakesArgumentsFromTheToolsSchema) {
  const std::string plugin = data.add_mock("typed", R"({"tools": [{"name": "count",
    "inputSchema": {"type": "object", "required": ["n"], "properties": {"n": {"type": "integer"}}},
    "if": {"params.n": -1}, "then": {"exit": 1}, "else": {"reply": "fine"}}]})",
                                           {}, "webcodex");
  EXPECT_CONTAINS(fuzz(plugin, {"--exercise"}).out, R"({"arguments":{"n":-1},"name":"count"})");
}

}  // namespace
}  // namespace plugboard::test
