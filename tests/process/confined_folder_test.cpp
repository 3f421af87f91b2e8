#include "plugboard/process/confined_folder.hpp"

#include <atomic>
#include <thread>

#include "support/harness.hpp"

namespace plugboard::test {
namespace {

using process::ConfinedFolder;

TEST(ConfinedFolder, NeverShowsAReaderHalfAFile) {
  const TempFolder root;
  const ConfinedFolder folder(root.path());
  const std::string first(100'000, 'a');
  const std::string second = repeated("b\r\n\x1a", 1000);
  folder.write({"é", "file"}, first);
  std::atomic<bool> is_done = false;
  std::thread writer([&] {
    for (int i = 0; i < 20; ++i) folder.write({"é", "file"}, i % 2 == 0 ? first : second);
    is_done = true;
  });
  while (!is_done) {
    const std::string seen = folder.read({"é", "file"}, first.size());
    EXPECT_TRUE(seen == first || seen == second) << seen.size();
  }
  writer.join();
  EXPECT_TRUE(read_file(root.path() / "é/file") == second);
  EXPECT_EQ(folder.names({"é"}), Words{"file"});
}

TEST(ConfinedFolder, LetsOneOfManyCreateAFile) {
  const TempFolder root;
  std::atomic<int> winners = 0;
  {
    std::vector<std::jthread> rivals(8);
    for (std::jthread& rival : rivals)
      rival = std::jthread([&] { winners += ConfinedFolder(root.path()).create({"record"}, "mine") ? 1 : 0; });
  }
  EXPECT_EQ(winners, 1);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(root.path()), {}), 1);
}

TEST(ConfinedFolder, IsLockedUntilItsHolderIsGoneAndShowsNoTraceOfThat) {
  const TempFolder root;
  const ConfinedFolder rival(root.path());
  {
    const ConfinedFolder holder(root.path());
    holder.lock();
    rival.remove_drafts();
    EXPECT_FALSE(rival.try_lock());
  }
  EXPECT_TRUE(rival.try_lock());
  EXPECT_EQ(rival.names({}), Words());
  EXPECT_TRUE(rival.list({}).empty());
}

}  // namespace
}  // namespace plugboard::test
