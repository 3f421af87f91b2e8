#include <algorithm>
#include <thread>

#include <fmt/core.h>

#include "plugboard/mocks/damage.hpp"
#include "plugboard/mocks/player.hpp"
#include "plugboard/process/relatives.hpp"
#include "plugboard/process/signals.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::mocks {
namespace {

using wire::JsonView;
using wire::MessageKind;

// A child that is left behind ends by itself, in case no host ever kills it.
constexpr unsigned kLeftChildSeconds = 120;

std::string value_of(const Step& step, const Scope& scope) {
  std::string json = evaluate(step.value.json(), scope);
  return json.empty() ? "null" : json;
}

double number_of(const Step& step, const Scope& scope) {
  const std::string json = value_of(step, scope);
  const auto number = JsonView(json).number();
  if (!number) step.value.fail("must give a number, but gave " + describe(JsonView(json)));
  return *number;
}

std::string error_of(const Step& step, const Scope& scope) {
  const std::string json = value_of(step, scope);
  return JsonView(json).is_string() ? wire::error_object(wire::error_codes::kInternalError, JsonView(json).string())
                                    : json;
}

MessageKind kind_of(std::string_view payload) {
  wire::Envelope envelope;
  std::ignore = wire::parse_envelope(payload, {}, envelope);
  return envelope.kind();
}

// In place, so that a long list is built in linear time. Anything but a list counts as an empty one.
void append_to_list(std::string& list, std::string_view element) {
  const std::size_t last = list.find_last_not_of(" \t\r\n", list.rfind(']') - 1);
  if (JsonView(list).is_array() && list[last] != '[') {
    list.resize(last + 1);
    list += ',';
  } else {
    list = "[";
  }
  wire::append_compact(list, element);
  list += ']';
}

int signal_named(const std::string& name) {
  if (name == "SIGSEGV") return SIGSEGV;
  if (name == "SIGABRT") return process::signals::kAbort;
  if (name == "SIGTERM") return SIGTERM;
  return process::signals::kKill;
}

}  // namespace

void Player::perform(const TaskPtr& running, const Step& step) {
  Task& task = *running;
  const JsonView value = step.value.json();
  switch (step.action) {
    case Action::reply: return answer(task, "result", value_of(step, task));
    case Action::fail: return answer(task, "error", error_of(step, task));
    case Action::notify:
      return send(task, MessageKind::notification,
                  wire::encode_notification(interpolate(value.string(), task), evaluate(step.with, task)));
    case Action::call: return call(task, step);
    case Action::deliver: return deliver(running, interpolate(value.string(), task), evaluate(step.with, task));
    case Action::say: return deliver(running, "@say", wire::json_string(interpolate(value.string(), task)));
    case Action::update: return deliver(running, "@update", value_of(step, task));
    case Action::ask: return deliver(running, "@ask", value_of(step, task));
    case Action::request:
      return deliver(running, "@request",
                     wire::ObjectWriter()
                         .string("method", interpolate(value.string(), task))
                         .json("params", evaluate(step.with, task))
                         .finish());
    case Action::send:
    case Action::payload: {
      std::string payload = step.action == Action::send ? value_of(step, task) : evaluate_bytes(value, task);
      const MessageKind kind = kind_of(payload);
      if (kind == MessageKind::response && !task.parent) task.owes_answer = false;
      return send(task, kind, std::move(payload));
    }
    case Action::raw: return streams_.write(evaluate_bytes(value, task));
    case Action::log: return Streams::log(evaluate_bytes(value, task) + (value.is_string() ? "\n" : ""));
    case Action::damage:
      if (value["always"].is_true()) {
        lasting_damage_.push_back(value);
      } else {
        task.root().damage.push_back(value);
      }
      return;
    case Action::branch: return task.blocks.push_back({holds(value, task, task) ? &step.body : &step.otherwise});
    case Action::repeat:
    case Action::each: return loop(task, step);
    case Action::set:
    case Action::add:
    case Action::append: return change_state(task, step);
    case Action::delay:
      task.awaiting = Task::Awaiting::time;
      task.wake_time = Clock::now() + from_seconds(std::min(number_of(step, task), kMaxSeconds));
      return;
    case Action::wait:
      if (!holds(value, task, task)) task.awaiting = Task::Awaiting::condition;
      task.condition = value;
      return;
    case Action::hang: task.awaiting = Task::Awaiting::interruption; return;
    case Action::interrupt: return interrupt(task, step);
    case Action::expect:
      if (holds(value, task, task)) return;
      Streams::log(fmt::format("plugboard-mock: the host broke an expectation at {}: {}\n", wire::quote(task.method),
                               explain_mismatch(value, task)));
      exit_status_ = kExpectationFailed;
      return;
    case Action::exit: exit_status_ = static_cast<int>(number_of(step, task)); return;
    case Action::next: enter_next_handler(task); return;
    default: return perform_quirk(step);
  }
}

void Player::perform_quirk(const Step& step) {
  streams_.flush();
  switch (step.action) {
    case Action::crash: process::die_of(signal_named(step.value.string()));
    case Action::freeze:
      for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
    case Action::stop_reading: return streams_.stop_reading();
    case Action::close_stdin: return streams_.close_input();
    case Action::close_stdout: return streams_.close_output();
    case Action::ignore_sigterm: return process::ignore_signal(SIGTERM);
    case Action::leave_child:
      state_["child"] = std::to_string(process::start_sleeping_child(kLeftChildSeconds));
      return;
    case Action::lock_out_copies:
      if (process::claim_among_siblings("plugboard-mock")) return;
      Streams::log("another copy is running\n");
      exit_status_ = 1;
      return;
    case Action::buffer_output: return streams_.never_flush();
    case Action::forget_partial_input: forgets_partial_input_ = true; return;
    case Action::forget_joined_input: forgets_joined_input_ = true; return;
    case Action::decode_each_read: decodes_each_read_ = true; return;
    default: return;
  }
}

void Player::answer(Task& task, std::string_view member, std::string_view json) {
  task.owes_answer = false;
  if (!task.parent) {
    // A reply to a notification is a fault that a script may want.
    const std::string_view id = task.envelope.id.raw_or("null");
    return send(task, MessageKind::response,
                member == "result" ? wire::encode_result(id, json) : wire::encode_error(id, json));
  }
  if (task.parent->awaited_task != &task) return;
  // Streaming leaves `answer` as it is, so that later steps can still read it.
  if (task.method != "@say" && task.method != "@update") {
    task.parent->variables["answer"] = wire::ObjectWriter().json(member, json).finish();
  }
  wake(task.parent);
}

void Player::call(Task& task, const Step& step) {
  task.awaiting = Task::Awaiting::answer;
  task.awaited_id = protocol_.id_json(next_id_++);
  send(task, MessageKind::request,
       wire::encode_request(task.awaited_id, interpolate(step.value.string(), task), evaluate(step.with, task)));
}

void Player::deliver(const TaskPtr& task, std::string_view method, std::string_view params) {
  const TaskPtr inner = make_task(wire::encode_request("0", method, params), task);
  task->awaiting = Task::Awaiting::answer;
  task->awaited_task = inner.get();
  begin(inner);
}

void Player::loop(Task& task, const Step& step) {
  Block block{&step.body};
  if (step.action == Action::each) {
    const std::string list = value_of(step, task);
    for (const JsonView item : JsonView(list).elements()) block.items.emplace_back(item.raw());
    block.rounds = std::ssize(block.items);
  } else {
    block.rounds = static_cast<std::int64_t>(number_of(step, task));
  }
  if (block.rounds > 0) task.blocks.push_back(std::move(block));
}

void Player::change_state(const Task& task, const Step& step) {
  for (const auto& [key, expression] : step.value.json().members()) {
    const std::string name = interpolate(key.string(), task);
    std::string json = evaluate(expression, task);
    std::string& kept = state_[name];
    if (step.action == Action::append) {
      append_to_list(kept, JsonView(json).raw_or("null"));
    } else if (step.action == Action::add) {
      kept = fmt::format("{}", JsonView(kept).number().value_or(0) + JsonView(json).number().value_or(0));
    } else {
      kept = std::move(json);
    }
  }
}

void Player::interrupt(const Task& by, const Step& step) {
  for (const TaskPtr& task : tasks_) {
    if (task.get() == &by || !task->owes_answer || !holds(step.value.json(), *task, by)) continue;
    // What it had delivered, and was waiting for, ends with it.
    for (const TaskPtr& other : tasks_) {
      if (!other->is_descendant_of(*task)) continue;
      other->blocks.clear();
      other->owes_answer = false;
      wake(other);
    }
    task->blocks = {{&step.body}};
    wake(task);
  }
}

void Player::send(Task& task, MessageKind kind, std::string payload) {
  Outgoing message(protocol_.framing, kind, std::move(payload));
  const auto apply = [&](JsonView damage) {
    const bool is_target = message.is_target_of(damage, task);
    if (is_target) message.corrupt(damage, task);
    return is_target;
  };
  // A request's own damage is used up by the first message that it applies to.
  std::erase_if(task.root().damage, apply);
  std::ranges::for_each(lasting_damage_, apply);

  const std::size_t piece_size = message.piece_size();
  const bool is_late = message.is_late();
  const std::string bytes = std::move(message).bytes();
  if (is_late) {
    late_messages_.push_back(bytes);
    return;
  }
  if (piece_size == 0) {
    streams_.write(bytes);
  } else {
    streams_.write_in_pieces(bytes, piece_size);
  }
  for (; !late_messages_.empty(); late_messages_.pop_back()) streams_.write(late_messages_.back());
}

}  // namespace plugboard::mocks
