#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "plugboard/process/memory_budget.hpp"
#include "plugboard/runtime/events.hpp"

namespace plugboard::runtime {

// A turn that no reader owns. The host keeps its events, numbered from 0, for any number of readers to come and go.
// A reader never pauses the agent: past the host's limits, the oldest events are dropped.
class DetachedTurn {
 public:
  using Time = std::chrono::system_clock::time_point;
  struct Facts {
    std::string id;
    std::string instance_id;
    std::string session_id;
    std::string prompt;  // A JSON array of content blocks. Empty if that is over kMaxPromptBytes.
    Time started_at;
  };
  static constexpr std::size_t kMaxPromptBytes = 16 * 1024;

  explicit DetachedTurn(Facts facts) : facts_(std::move(facts)) {}

  [[nodiscard]] const Facts& facts() const { return facts_; }
  [[nodiscard]] const std::optional<Time>& ended_at() const { return ended_at_; }
  // Those that it has had so far.
  [[nodiscard]] std::uint64_t count_events() const { return dropped_ + events_.size(); }
  // The number of the oldest that is still kept. The one that ends the turn always is.
  [[nodiscard]] std::uint64_t first_kept() const { return dropped_; }
  [[nodiscard]] const TurnEvent& event(std::uint64_t number) const { return events_.at(number - dropped_); }
  // Null while it is open.
  [[nodiscard]] const TurnEvent* ending() const { return ended_at_ ? &events_.back() : nullptr; }

  // Calls back at each event, for as long as the result is kept. `on_event` must not call this.
  [[nodiscard]] std::shared_ptr<void> watch(std::function<void()> on_event);

 private:
  friend class TurnArchive;

  void add(TurnEvent event);
  // The event that ends the turn is never dropped.
  [[nodiscard]] bool can_drop_oldest() const { return !events_.empty() && &events_.front() != ending(); }
  void drop_oldest();
  void set_bytes(std::size_t bytes);
  [[nodiscard]] std::size_t bytes() const { return of_memory_.bytes(); }

  Facts facts_;
  std::optional<Time> ended_at_;
  std::deque<TurnEvent> events_;
  std::uint64_t dropped_ = 0;
  process::Claim of_memory_;
  process::Claim of_share_;  // The same bytes, against the part of the memory that such turns may have.
  std::vector<std::weak_ptr<std::function<void()>>> watchers_;
};

using DetachHandler = std::function<void(Result<std::shared_ptr<DetachedTurn>>)>;

}  // namespace plugboard::runtime
