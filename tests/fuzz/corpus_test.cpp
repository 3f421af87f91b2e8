// The fuzz targets' properties hold for their corpora, in any build.
#include "plugboard/fuzz/targets.hpp"
#include "support/harness.hpp"

namespace plugboard::test {
namespace {

TEST(FuzzCorpus, EveryTargetHasOneAndPassesIt) {
  for (const fuzz::Target& target : fuzz::all_targets()) {
    int inputs = 0;
    for (const auto& file : std::filesystem::directory_iterator(source_path("fuzz/corpus") / target.name)) {
      EXPECT_NO_THROW(target.run(read_file(file))) << file.path();
      ++inputs;
    }
    EXPECT_GT(inputs, 0) << target.name;
  }
}

}  // namespace
}  // namespace plugboard::test
