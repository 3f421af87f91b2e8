#include "plugboard/process/worker.hpp"

#include <future>

#include "support/harness.hpp"

namespace plugboard::test {
namespace {

TEST(Worker, IsNotWaitedForWhileItsJobBlocks) {
  const auto loop = process::make_event_loop();
  const auto started = std::make_shared<std::promise<void>>();
  std::promise<void> release;
  {
    process::Worker worker(*loop);
    const auto block = [started, released = release.get_future().share()] {
      started->set_value();
      released.wait();
      return true;
    };
    worker.run(block, [](bool) { ADD_FAILURE() << "a handler ran after its worker was gone"; });
    started->get_future().wait();
  }
  release.set_value();
}

TEST(Worker, PassesWhatAJobThrowsToTheLoopAndGoesOn) {
  const auto loop = process::make_event_loop();
  process::Worker worker(*loop);
  Words seen;
  const auto full_disk = []() -> std::string { throw std::runtime_error("no room"); };
  const auto note = [&](const std::string& result) { seen.push_back(result); };
  worker.run(full_disk, note, [&](const std::exception_ptr& thrown) { seen.push_back(process::describe(thrown)); });
  worker.run(full_disk, note);
  worker.run([] { return std::string("fine"); }, note);

  const auto wait = [&] { process::run_until(*loop, [&] { return worker.backlog() == 0; }, kPatience); };
  EXPECT_THROW(wait(), std::runtime_error);
  wait();
  EXPECT_EQ(seen, (Words{"no room", "fine"}));
}

}  // namespace
}  // namespace plugboard::test
