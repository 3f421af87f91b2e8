#include "plugboard/runtime/turn_archive.hpp"

#include <algorithm>

#include "plugboard/runtime/ids.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/scanner.hpp"

namespace plugboard::runtime {

TurnArchive::TurnArchive(EventLoop& loop, const HostOptions& options)
    : limits_(options.turns), memory_(process::MemoryBudget::of(loop)), expiry_timer_(loop) {
  share_->set_limit(options.max_memory / 4);
}

TurnArchive::TurnPtr TurnArchive::open(const std::string& instance_id, const dialects::AgentRequest& request) {
  const std::string_view blocks = wire::view_if_valid(request.params)["prompt"].raw();
  const std::string prompt = blocks.size() > DetachedTurn::kMaxPromptBytes ? "" : wire::compact(blocks);
  auto turn = std::make_shared<DetachedTurn>(
      DetachedTurn::Facts{new_id(), instance_id, request.target_session(), prompt, std::chrono::system_clock::now()});
  turn->of_memory_ = process::Claim(memory_);
  turn->of_share_ = process::Claim(share_);
  turn->set_bytes(turn->facts().session_id.size() + prompt.size());
  open_.push_back(turn);
  return turn;
}

void TurnArchive::add(const TurnPtr& turn, TurnEvent event) {
  turn->add(std::move(event));
  // The newest stays whatever its size, so that a reader which keeps up can still get it.
  while (turn->bytes() > limits_.max_bytes && turn->events_.size() > 1) turn->drop_oldest();
  make_room();
  if (!turn->ending()) return;
  std::erase(open_, turn);
  ended_.push_back({turn, Clock::now() + limits_.retention});
  expire();
}

// Drops the events of ended turns first, from the oldest turn on, and then those of the largest open one.
void TurnArchive::make_room() {
  const auto is_over_limit = [this] { return share_->used() > share_->limit(); };
  while (is_over_limit() && !ended_.empty()) {
    // A turn is emptied before it is forgotten, or a reader would keep its events alive.
    DetachedTurn& oldest = *ended_.front().turn;
    if (oldest.can_drop_oldest()) {
      oldest.drop_oldest();
    } else {
      ended_.pop_front();
    }
  }
  const auto droppable_bytes = [](const TurnPtr& turn) { return turn->can_drop_oldest() ? turn->bytes() : 0; };
  while (is_over_limit()) {
    const TurnPtr largest = std::ranges::max(open_, {}, droppable_bytes);
    if (!largest->can_drop_oldest()) return;
    largest->drop_oldest();
  }
}

void TurnArchive::expire() {
  while (!ended_.empty() && (ended_.size() > limits_.max_ended || ended_.front().expiry <= Clock::now()))
    ended_.pop_front();
  if (ended_.empty()) {
    expiry_timer_.cancel();
  } else {
    expiry_timer_.start(ended_.front().expiry - Clock::now(), [this] { expire(); });
  }
}

void TurnArchive::forget(const TurnPtr& turn) {
  std::erase_if(ended_, [&](const Ended& each) { return each.turn == turn; });
  expire();
}

void TurnArchive::forget_ended_of(const std::string& instance_id) {
  std::erase_if(ended_, [&](const Ended& each) { return each.turn->facts().instance_id == instance_id; });
  expire();
}

std::vector<TurnArchive::TurnPtr> TurnArchive::turns_of(const std::string& instance_id) const {
  std::vector<TurnPtr> turns;
  const auto take_if_its = [&](const TurnPtr& turn) {
    if (turn->facts().instance_id == instance_id) turns.push_back(turn);
  };
  for (const Ended& each : ended_) take_if_its(each.turn);
  std::ranges::for_each(open_, take_if_its);
  std::ranges::sort(turns, {}, [](const TurnPtr& turn) { return turn->facts().started_at; });
  return turns;
}

}  // namespace plugboard::runtime
