#pragma once

#include <deque>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "plugboard/mocks/script.hpp"
#include "plugboard/mocks/streams.hpp"
#include "plugboard/rpc/protocol.hpp"

namespace plugboard::mocks {

// The exit status when the host did not do what the script expects.
inline constexpr int kExpectationFailed = 3;

// Runs scripts as a plugin on stdio. Each message is a task of its own, so one that waits holds up no other.
class Player {
 public:
  // Of the handlers that match a message the first runs, so earlier scripts override later ones.
  Player(const rpc::Protocol& protocol, std::vector<Script> scripts);

  // Returns the exit status.
  int run();

 private:
  using Variables = std::map<std::string, std::string, std::less<>>;

  // A list of steps being run, perhaps several times.
  struct Block {
    const std::vector<Step>* steps;
    std::size_t next_step = 0;
    std::optional<std::int64_t> rounds = {};  // Set for a loop.
    std::int64_t round = 0;
    std::vector<std::string> items = {};
  };

  struct Task final : Scope {
    enum class Awaiting { nothing, time, condition, answer, interruption };

    Task(const Player& owner, std::string name) : player(owner), method(std::move(name)) {}
    [[nodiscard]] wire::JsonView variable(std::string_view name) const override;
    [[nodiscard]] wire::JsonView state(std::string_view name) const override;
    [[nodiscard]] const Scope* outer() const override { return parent.get(); }
    // The task of the message that came from the host.
    Task& root() { return parent ? parent->root() : *this; }
    // Whether `other` has delivered its message, directly or through other tasks.
    [[nodiscard]] bool is_descendant_of(const Task& other) const;
    [[nodiscard]] bool awaited_condition_holds() const;

    const Player& player;
    std::string method;
    std::string message;
    wire::Envelope envelope;  // Of `message`.
    std::shared_ptr<Task> parent;
    mutable Variables variables;  // Some are worked out when first asked for.
    std::vector<Block> blocks;
    std::size_t next_handler = 0;
    bool owes_answer = false;
    std::vector<wire::JsonView> damage;
    Awaiting awaiting = Awaiting::nothing;
    Clock::time_point wake_time;
    wire::JsonView condition;
    std::string awaited_id;                                           // Of its request to the host,
    const Task* awaited_task = nullptr;                               // or the task that it delivered a message to.
    std::optional<std::list<std::shared_ptr<Task>>::iterator> place;  // In `tasks_`.
    bool is_in_ready = false;
  };
  using TaskPtr = std::shared_ptr<Task>;

  // Taking input and scheduling, in player.cpp.
  void receive(std::string_view bytes);
  void receive_frame(const wire::Frame& frame);
  void receive_response(const wire::Envelope& response);
  void raise(const TaskPtr& event);
  void report_bad_input(const wire::Finding& finding, std::string_view input = {});
  TaskPtr make_task(std::string message, TaskPtr parent) const;
  TaskPtr make_event(std::string_view name) const;
  void begin(const TaskPtr& task);
  static bool applies_to(const Handler& handler, std::string_view name, const Task& task);
  // False if none is left. A task that owes an answer has then got "method not found".
  bool enter_next_handler(Task& task);
  void run_ready();
  [[nodiscard]] bool report_missed_expectations() const;
  const Step* next_step(Task& task);
  void end(const TaskPtr& task);
  void wake(const TaskPtr& task);
  void wake_those_due();
  [[nodiscard]] std::optional<Clock::time_point> next_wake_time() const;

  // What each step does, in steps.cpp.
  void perform(const TaskPtr& running, const Step& step);
  void perform_quirk(const Step& step);
  void answer(Task& task, std::string_view member, std::string_view json);
  void call(Task& task, const Step& step);
  void deliver(const TaskPtr& task, std::string_view method, std::string_view params);
  void loop(Task& task, const Step& step);
  void change_state(const Task& task, const Step& step);
  void interrupt(const Task& by, const Step& step);
  void send(Task& task, wire::MessageKind kind, std::string payload);

  rpc::Protocol protocol_;
  std::vector<Script> scripts_;
  std::vector<Handler*> handlers_;
  wire::FrameDecoder decoder_;
  Streams streams_;
  Variables state_;
  std::vector<wire::JsonView> lasting_damage_;
  std::vector<std::string> late_messages_;  // The last goes first.
  std::list<TaskPtr> tasks_;                // All that have not ended.
  std::deque<TaskPtr> ready_;               // The last one runs.
  std::string_view last_read_;
  std::uint64_t next_id_;
  std::size_t first_piece_ = 0;  // How much of the unfinished message its first read had.
  bool forgets_partial_input_ = false;
  bool forgets_joined_input_ = false;
  bool decodes_each_read_ = false;
  std::optional<int> exit_status_;
};

}  // namespace plugboard::mocks
