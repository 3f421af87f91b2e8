#include "plugboard/rpc/unfinished_message.hpp"

namespace plugboard::rpc {
namespace {

constexpr auto kLookForRoomAgain = std::chrono::milliseconds(10);
constexpr auto kLongestOverdraft = std::chrono::seconds(10);

}  // namespace

UnfinishedMessage::UnfinishedMessage(EventLoop& loop, process::Reader& output, std::function<void()> on_overdue)
    : budget_(process::MemoryBudget::of(loop)),
      output_(output),
      on_overdue_(std::move(on_overdue)),
      claim_(budget_),
      timer_(loop) {}

void UnfinishedMessage::forget() {
  size_ = 0;
  try_to_count();
}

bool UnfinishedMessage::try_to_count() {
  if (size_ > process::MemoryBudget::kSmallBytes && !budget_->has_room_to_grow(claim_.bytes(), size_)) return false;
  claim_.set(size_);
  if (std::exchange(is_over_limit_, false)) {
    overdraft_ = nullptr;
    pause_ = nullptr;
    timer_.cancel();
  }
  return true;
}

void UnfinishedMessage::find_room() {
  if (try_to_count() || overdraft_) return;
  is_over_limit_ = true;
  overdraft_ = budget_->take_overdraft();
  if (!overdraft_) {
    pause_ = output_.hold();
    timer_.start(kLookForRoomAgain, [this] { find_room(); });
    return;
  }
  pause_ = nullptr;
  timer_.start(kLongestOverdraft, [this] {
    if (!try_to_count()) std::exchange(on_overdue_, nullptr)();
  });
}

}  // namespace plugboard::rpc
