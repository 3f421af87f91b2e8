#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "plugboard/dialects/reverse_calls.hpp"
#include "plugboard/gateway/questions.hpp"

namespace plugboard::gateway {

class Relay;

// The open calls of one plugin. An MCP server's log messages, and a legacy one's questions, name no call, so this
// passes them on only where there is no doubt about the client that they are for.
class Traffic {
 public:
  explicit Traffic(ContextPtr context) : context_(std::move(context)) {}

  // It keeps a call until that is removed.
  std::uint64_t add(std::shared_ptr<Relay> call);
  void remove(std::uint64_t ticket);
  // Calls back once, on a later turn of the loop.
  void when_idle(std::function<void()> on_idle);
  // The call that waits for its client to come back with this "requestState", or null.
  [[nodiscard]] std::shared_ptr<Relay> find_paused(wire::JsonView state) const;

  void route_log(wire::JsonView params, bool is_modern_server) const;
  // For a call that has been given up, and on which its server may still be working.
  void withhold_logs_for(Duration time) { logs_withheld_until_ = Clock::now() + time; }

  void route_question(const dialects::ReverseCall& question, dialects::ReverseResponder respond);
  // When the process that has asked them ends.
  void withdraw_questions();
  // Whether the server waits for an answer, or has had one since then.
  [[nodiscard]] bool has_waited_since(Clock::time_point time) const;

 private:
  struct Waiting {
    std::size_t open_questions = 0;
    Clock::time_point last_answer = {};
  };

  [[nodiscard]] bool has_one_client_at_most() const;
  void route_to_call(const dialects::ReverseCall& question, dialects::ReverseResponder respond);
  dialects::ReverseResponder counted(dialects::ReverseResponder respond);

  ContextPtr context_;
  std::map<std::uint64_t, std::shared_ptr<Relay>> calls_;
  std::uint64_t last_ticket_ = 0;
  std::function<void()> on_idle_;
  Clock::time_point logs_withheld_until_ = {};
  std::vector<Questions::Id> asked_;  // Of a legacy client.
  std::shared_ptr<Waiting> waiting_ = std::make_shared<Waiting>();
};

}  // namespace plugboard::gateway
