#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "plugboard/conformance/rule.hpp"
#include "plugboard/dialects/dialect.hpp"

namespace plugboard::conformance {

struct Message;
class Dice;

// A dialect's manners, for one conversation. Shared rules use it to get to the point, and it sees every message.
class Conversation {
 public:
  virtual ~Conversation() = default;
  // For a dialect in which the plugin speaks first.
  virtual void await_greeting(Probe& /*plugin*/) {}
  // Takes a new process to where it serves calls.
  virtual void open(Probe& plugin) = 0;
  // Says what a host says before it expects the process to exit.
  virtual void take_leave(Probe& plugin) = 0;
  virtual void on_sent(Probe& plugin, const Message& message) = 0;
  // Checks what the envelope's validator cannot, and answers what needs an answer.
  virtual void on_received(Probe& plugin, const Message& message) = 0;

  // Sends one thing that a host may legally send now, chosen by the dice, without waiting for its answer. It calls
  // none of the plugin's own tools or methods, and sends no prompt, unless the options allow that.
  virtual void improvise(Probe& plugin, Dice& dice) = 0;
  // Whether a host may have several calls in flight.
  [[nodiscard]] virtual bool allows_overlap() const { return true; }
};

struct Suite {
  const dialects::Dialect& dialect;
  std::vector<Rule> rules;  // With none, its plugins can be fuzzed and replayed, but get no verdict of conformance.
  std::unique_ptr<Conversation> (*make_conversation)();

  // Null if there is none.
  [[nodiscard]] const Rule* find(std::string_view id) const;
};

std::span<const Suite> all_suites();
const Suite& suite_for(const dialects::Dialect& dialect);

}  // namespace plugboard::conformance
