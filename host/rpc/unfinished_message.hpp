#pragma once

#include <functional>
#include <memory>

#include "plugboard/process/memory_budget.hpp"
#include "plugboard/process/pipes.hpp"

namespace plugboard::rpc {

// Counts what has come of a peer's next message against the memory budget. With no room for more, the peer is not read
// until there is, or until it is its turn to finish that one message past the limit.
class UnfinishedMessage {
 public:
  // `on_overdue` says that it has had that turn for too long. The reader must outlive this.
  UnfinishedMessage(EventLoop& loop, process::Reader& output, std::function<void()> on_overdue);

  // `feed` handles one read, and gives the size of what is then unfinished.
  template <typename Feed>
  void count_after(const Feed& feed) {
    // A message that is completed is counted by whoever keeps it.
    const std::size_t counted = claim_.bytes();
    claim_.set(0);
    const std::size_t size = feed();
    claim_.set(std::min(counted, size));
    // An overdraft is for one message, and that has ended if less is unfinished than before.
    if (size < size_) overdraft_ = nullptr;
    size_ = size;
    find_room();
  }
  void forget();
  [[nodiscard]] bool waits_for_room() const { return pause_ != nullptr; }
  [[nodiscard]] const process::MemoryBudget& budget() const { return *budget_; }

 private:
  void find_room();
  bool try_to_count();

  std::shared_ptr<process::MemoryBudget> budget_;
  process::Reader& output_;
  std::function<void()> on_overdue_;
  process::Claim claim_;
  std::size_t size_ = 0;
  bool is_over_limit_ = false;
  std::shared_ptr<void> overdraft_;
  process::Hold pause_;
  process::Timer timer_;
};

}  // namespace plugboard::rpc
