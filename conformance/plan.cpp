#include "plugboard/conformance/plan.hpp"

#include <algorithm>
#include <random>

#include "plugboard/conformance/move_choices.hpp"

namespace plugboard::conformance {
namespace {

enum class Delivery { whole, split, joined_with_next, in_many_pieces };

std::vector<std::string> pieces_of(std::string bytes, Delivery delivery, std::size_t cut) {
  constexpr std::size_t kMostPieces = 16;
  std::vector<std::string> pieces;
  const auto cut_off = [&](std::size_t size) {
    pieces.push_back(bytes.substr(0, size));
    bytes.erase(0, size);
  };
  if (delivery == Delivery::split) {
    const std::size_t size = 1 + cut % std::max<std::size_t>(bytes.size(), 1);
    if (bytes.size() > size) cut_off(size);
  } else if (delivery == Delivery::in_many_pieces) {
    const std::size_t size = 1 + cut + bytes.size() / kMostPieces;
    while (bytes.size() > size) cut_off(size);
  }
  pieces.push_back(std::move(bytes));
  return pieces;
}

class PlanPlayer {
 public:
  explicit PlanPlayer(Probe& plugin)
      : plugin_(plugin), patience_(plugin.options().exercise ? kTurnPatience : kAgentPatience) {}
  PlanPlayer(const PlanPlayer&) = delete;
  PlanPlayer& operator=(const PlanPlayer&) = delete;
  ~PlanPlayer() {
    plugin_.deliver_with([&plugin = plugin_](std::string bytes) { plugin.write(std::move(bytes)); });
  }

  // The first move also says how the handshake is written.
  void play(const Plan& plan) {
    plugin_.deliver_with([this](std::string bytes) { deliver(std::move(bytes)); });
    if (!plan.empty()) move_ = plan.front();
    plugin_.open();
    auto& conversation = plugin_.conversation<Conversation>();
    conversation.warm_up(plugin_);
    may_join_ = conversation.allows_overlap();
    for (const Move& move : plan) {
      move_ = move;
      MoveChoices choices(move.kind, move.seed, move.size);
      conversation.send_random_message(plugin_, choices);
      if (held_.empty() && !(move.overlaps && may_join_)) plugin_.await_all(patience_);
    }
    move_ = {};
    may_join_ = false;
    deliver("");  // Writes what is still held.
    plugin_.await_all(patience_);
  }

 private:
  void deliver(std::string bytes) {
    const auto delivery = static_cast<Delivery>(move_.delivery);
    if (delivery == Delivery::joined_with_next && may_join_) {
      held_ += bytes;
      return;
    }
    std::vector<std::string> pieces = pieces_of(std::move(bytes), delivery, move_.cut);
    pieces.front().insert(0, std::exchange(held_, {}));
    if (!pieces.front().empty()) plugin_.write_pieces(pieces, patience_);
  }

  Probe& plugin_;
  int patience_;
  Move move_;
  std::string held_;  // To be written with the next message.
  bool may_join_ = false;
};

}  // namespace

Plan plan_from_seed(std::int64_t seed, std::size_t moves) {
  std::mt19937 random(static_cast<std::uint32_t>(seed));
  const auto roll = [&](std::uint32_t limit) { return static_cast<std::uint32_t>(random() % limit); };
  Plan plan(moves);
  for (Move& move : plan) {
    move = {.kind = roll(Move::kKinds),
            .seed = roll(Move::kSeeds),
            .size = roll(Move::kSizes),
            .delivery = roll(Move::kDeliveries),
            .cut = roll(64),
            .overlaps = roll(4) == 0};
  }
  return plan;
}

void play_plan(Probe& plugin, const Plan& plan) { PlanPlayer(plugin).play(plan); }

}  // namespace plugboard::conformance
