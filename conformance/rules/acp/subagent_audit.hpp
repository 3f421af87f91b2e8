#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "plugboard/conformance/subject.hpp"

namespace plugboard::conformance::acp {

// Follows the child sessions that an agent announces, and the messages between sessions.
class SubagentAudit {
 public:
  struct Child {
    std::string parent;
    wire::JsonView state = {};
    bool can_be_cancelled = false;
    bool has_task = false;
    bool has_spoken = false;

    [[nodiscard]] bool is_running() const { return state["state"].equals("running"); }
  };
  struct Context {
    std::function<bool(const std::string&)> is_opened_by_client;  // Takes a session's id.
    bool is_replay = false;                                       // A replay may name sessions that are gone.
  };

  void on_request_or_notification(Subject& agent, const Message& message, const Context& context);
  // A load announces them again.
  void forget_children_of(const std::string& session);

  [[nodiscard]] const std::map<std::string, Child>& children() const { return children_; }
  [[nodiscard]] bool has_ever_had(const std::string& child) const { return ever_announced_.contains(child); }

 private:
  // A message between two sessions, as one of them shows it. What is not known is empty.
  struct View {
    std::string sender, recipient, sender_message_id, recipient_message_id;
    bool began_unaddressed = false;
  };

  void check_known(Subject& agent, const Message& message, wire::JsonView session, const Context& context) const;
  void on_announcement(Subject& agent, const Message& message, const Context& context);
  void on_message(Subject& agent, const Message& message);
  void check_other_view(Subject& agent, const Message& message, const View& view) const;
  static void on_childs_update(Subject& agent, const Message& message, Child& child);

  std::map<std::string, Child> children_;
  std::set<std::string> ever_announced_;
  std::map<std::pair<std::string, std::string>, View> views_;  // By session and messageId.
};

}  // namespace plugboard::conformance::acp
