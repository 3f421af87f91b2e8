#include <algorithm>
#include <numeric>

#include "support/harness.hpp"

namespace plugboard::test {
namespace {

TEST(Writer, WithdrawsOnlyAMessageOfWhichNoByteHasLeft) {
  const auto loop = process::make_event_loop();
  auto pipe = process::make_pipe();
  process::Writer writer(*loop, std::move(pipe->write_end), nullptr);
  const std::string large(1024 * 1024, 'a');
  writer.cork();
  const auto first = writer.push(large);
  const auto second = writer.push("withdrawn");
  writer.push("z");
  writer.uncork();
  EXPECT_FALSE(writer.withdraw(first));
  EXPECT_TRUE(writer.withdraw(second));
  writer.finish();

  std::string received;
  bool ended = false;
  const process::Reader reader(
      *loop, std::move(pipe->read_end), [&](std::string_view bytes) { received += bytes; }, [&] { ended = true; });
  ASSERT_TRUE(process::run_until(*loop, [&] { return ended; }, kPatience));
  EXPECT_TRUE(received == large + "z");
}

TEST(Reader, ThatSharesTheLoopTakesLessAtATimeOfWhatIsCostly) {
  const auto loop = process::make_event_loop();
  auto pipe = process::make_pipe();
  std::vector<std::size_t> reads;
  const auto work_for_a_microsecond_on_each = [&](std::string_view bytes) {
    reads.push_back(bytes.size());
    for (const auto done = Clock::now() + bytes.size() * 1us; Clock::now() < done;) {
    }
  };
  bool ended = false;
  process::Reader reader(*loop, std::move(pipe->read_end), work_for_a_microsecond_on_each, [&] { ended = true; });
  reader.share_the_loop();
  process::Writer writer(*loop, std::move(pipe->write_end), nullptr);
  writer.push(std::string(100'000, '\n'));
  writer.finish();
  ASSERT_TRUE(process::run_until(*loop, [&] { return ended; }, kPatience));
  EXPECT_EQ(std::accumulate(reads.begin(), reads.end(), std::size_t{0}), 100'000);
  EXPECT_EQ(*std::max_element(reads.begin() + 1, reads.end()), 512);
}

}  // namespace
}  // namespace plugboard::test
