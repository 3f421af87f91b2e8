#pragma once

#include <map>
#include <memory>
#include <string>

#include "plugboard/dialects/reverse_calls.hpp"
#include "plugboard/gateway/channel.hpp"
#include "plugboard/gateway/context.hpp"

namespace plugboard::gateway {

inline constexpr std::size_t kMaxOpenQuestions = 64;

// Those of a client's capabilities that say what it may be asked, as JSON.
std::string capabilities_for_questions(wire::JsonView capabilities);
// Whether a client with these capabilities may be asked this.
bool takes_question(wire::JsonView capabilities, std::string_view method);
dialects::ReverseAnswer unanswerable(std::string_view why);
dialects::ReverseAnswer unanswered_for(Duration time);

// The gateway's open requests to one legacy client.
class Questions {
 public:
  using Id = std::int64_t;

  explicit Questions(const Context& context) : context_(context) {}

  // `on_answer` comes once unless the question is withdrawn, and perhaps at once.
  Id ask(const std::shared_ptr<Channel>& channel, std::string_view method, std::string_view params,
         dialects::ReverseResponder on_answer);
  [[nodiscard]] bool is_open(Id id) const { return open_.contains(id); }
  void withdraw(Id id);
  void take_answer(const wire::Envelope& response);
  // For these and all later ones.
  void give_up();

 private:
  struct Open {
    std::shared_ptr<Channel> channel;
    dialects::ReverseResponder on_answer;
    std::unique_ptr<process::Timer> timer;
  };

  void expire(Id id);

  const Context& context_;
  std::map<Id, Open> open_;
  Id last_id_ = 0;
  bool has_given_up_ = false;
};

}  // namespace plugboard::gateway
