#include "plugboard/mocks/player.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/process/self.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/utf8.hpp"

namespace plugboard::mocks {
namespace {

using wire::JsonView;

// After this many steps, input gets a look in, so that a long stream can be cancelled.
constexpr int kStepsPerTurn = 4096;

bool is_handled_by(const std::string& glob, std::string_view method) {
  if (method.starts_with('@') || glob.find('*') == std::string::npos) return glob == method;
  return matches_glob(glob, std::string(method));
}

// Turns a character that the read before began into another one, of the same length so that the framing holds.
std::string with_split_character_garbled(std::string_view bytes) {
  std::string text(bytes);
  if (text.size() > 1 && wire::continues_character(text[0])) text[0] ^= 1;
  return text;
}

std::string prompt_text(JsonView params) {
  std::string text;
  for (const JsonView block : params["prompt"].elements()) text += block["text"].string();
  return text;
}

}  // namespace

JsonView Player::Task::variable(std::string_view name) const {
  if (name == "params") return envelope.params;
  if (name == "id") return envelope.id;
  if (name == "method") return envelope.method;
  if (name == "message") return envelope.whole;
  const auto computed = [&](std::string json) {
    std::string& kept = variables[std::string(name)];
    kept = std::move(json);
    return JsonView(kept);
  };
  if (name == "now") {
    return computed(std::to_string(std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1)));
  }
  if (const auto known = variables.find(name); known != variables.end()) return JsonView(known->second);
  if (name == "kind") return computed(wire::json_string(to_string(envelope.kind())));
  if (name == "source") return computed(wire::json_string(message));
  if (name == "read") return computed(wire::json_string(player.last_read_));
  if (name == "size") return computed(std::to_string(message.size()));
  if (name == "pid") return computed(std::to_string(process::own_pid()));
  if (name == "text") return computed(wire::json_string(prompt_text(envelope.params)));
  return {};
}

JsonView Player::Task::state(std::string_view name) const {
  const auto found = player.state_.find(name);
  return found == player.state_.end() ? JsonView() : JsonView(found->second);
}

bool Player::Task::awaited_condition_holds() const {
  return awaiting == Awaiting::condition && holds(condition, *this, *this);
}

bool Player::Task::is_descendant_of(const Task& other) const {
  return parent && (parent.get() == &other || parent->is_descendant_of(other));
}

Player::Player(const rpc::Protocol& protocol, std::vector<Script> scripts)
    : protocol_(protocol),
      scripts_(std::move(scripts)),
      decoder_(protocol.framing, protocol.max_message_bytes),
      next_id_(protocol.first_id) {
  std::vector<Handler*> later;
  for (Script& script : scripts_) {
    for (Handler& handler : script.handlers) {
      std::vector<Handler*>& list = handler.goes_first ? handlers_ : later;
      list.push_back(&handler);
    }
    for (const auto& [name, value] : script.source["state"].members()) state_.emplace(name, value.json().raw());
    if (const Config damage = script.source["damage"]) lasting_damage_.push_back(damage.json());
  }
  handlers_.insert(handlers_.end(), later.begin(), later.end());
  for (const auto& [name, json] : declarations(scripts_)) state_.emplace(name, json);
}

int Player::run() {
  for (const Handler* handler : handlers_) {
    if (handler->methods != std::vector{std::string(kOnStart)}) continue;
    const TaskPtr task = make_event(kOnStart);
    task->blocks.push_back({&handler->steps});
    task->next_handler = handlers_.size();
    begin(task);
    run_ready();
  }
  bool eof_handled = false;
  bool exits_when_idle = false;
  while (!exit_status_) {
    // Work that is under way at the end of input is finished first, unless it waits for more input.
    if (exits_when_idle && !next_wake_time()) break;
    receive(streams_.read(next_wake_time()));
    if (streams_.input_ended() && !eof_handled) {
      eof_handled = true;
      if (const auto finding = decoder_.finish()) report_bad_input(*finding);
      const TaskPtr task = make_event(kOnEof);
      exits_when_idle = !enter_next_handler(*task);
      begin(task);
    }
    wake_those_due();
    run_ready();
  }
  streams_.finish();
  return report_missed_expectations() ? kExpectationFailed : exit_status_.value_or(0);
}

bool Player::report_missed_expectations() const {
  bool missed = false;
  for (const Handler* handler : handlers_) {
    if (!handler->expected || *handler->expected == handler->runs) continue;
    missed = true;
    const std::string with_params =
        handler->params.present() ? " with params like " + wire::compact(handler->params.raw()) : "";
    Streams::log(fmt::format("plugboard-mock: the host broke an expectation: it sent {}{} {} times, not {}\n",
                             wire::quote(handler->methods.empty() ? "" : handler->methods.front()), with_params,
                             handler->runs, *handler->expected));
  }
  return missed;
}

void Player::receive(std::string_view bytes) {
  std::string decoded;
  last_read_ = bytes;
  if (decodes_each_read_) {
    decoded = with_split_character_garbled(bytes);
    bytes = decoded;
  }
  while (!bytes.empty() && !exit_status_) {
    const auto event = decoder_.next(bytes);
    if (const auto* finding = std::get_if<wire::Finding>(&event)) report_bad_input(*finding);
    if (const auto* frame = std::get_if<wire::Frame>(&event)) {
      receive_frame(*frame);
      if (forgets_joined_input_) return;
    }
  }
  if (first_piece_ == 0) first_piece_ = decoder_.unfinished().size();
  if (forgets_partial_input_) decoder_ = wire::FrameDecoder(protocol_.framing, protocol_.max_message_bytes);
}

void Player::receive_frame(const wire::Frame& frame) {
  if (!has_header(protocol_.framing) && !JsonView(frame.payload).present()) return raise(make_event(kOnBlankLine));
  const std::size_t first_piece = std::exchange(first_piece_, 0);
  wire::Envelope envelope;
  if (const auto finding = protocol_.read(frame, envelope)) return report_bad_input(*finding, frame.payload);
  if (envelope.kind() == wire::MessageKind::response) {
    receive_response(envelope);
  } else {
    const TaskPtr task = make_task(std::string(frame.payload), nullptr);
    if (first_piece > 0) task->variables["splitAt"] = std::to_string(first_piece);
    begin(task);
  }
  run_ready();
}

void Player::receive_response(const wire::Envelope& response) {
  for (const TaskPtr& task : tasks_) {
    if (task->awaiting != Task::Awaiting::answer || !same_value(JsonView(task->awaited_id), response.id)) continue;
    task->variables["answer"] = response.whole.raw();
    return wake(task);
  }
  raise(make_event(kOnStrayResponse));
}

void Player::raise(const TaskPtr& event) {
  enter_next_handler(*event);
  begin(event);
  run_ready();
}

void Player::report_bad_input(const wire::Finding& finding, std::string_view input) {
  const TaskPtr task = make_event(kOnBadInput);
  task->variables["problem"] = wire::ObjectWriter()
                                   .string("rule", finding.code)
                                   .string("message", rpc::describe(finding))
                                   .json("json", wire::view_if_valid(input).raw())
                                   .finish();
  raise(task);
}

Player::TaskPtr Player::make_task(std::string message, TaskPtr parent) const {
  auto task = std::make_shared<Task>(*this, "");
  task->message = std::move(message);
  std::ignore = wire::parse_envelope(task->message, {.max_depth = 1024}, task->envelope);
  task->method = task->envelope.method.string();
  task->owes_answer = parent || task->envelope.id.present();
  task->parent = std::move(parent);
  return task;
}

Player::TaskPtr Player::make_event(std::string_view name) const {
  return std::make_shared<Task>(*this, std::string(name));
}

void Player::begin(const TaskPtr& task) {
  task->place = tasks_.insert(tasks_.end(), task);
  task->is_in_ready = true;
  ready_.push_back(task);
  if (task->envelope.method.present()) enter_next_handler(*task);
}

bool Player::applies_to(const Handler& handler, std::string_view name, const Task& task) {
  if (std::ranges::none_of(handler.methods, [&](const std::string& glob) { return is_handled_by(glob, name); }))
    return false;
  if (handler.only_delivered && !task.parent) return false;
  if (handler.times == handler.runs) return false;
  if (!holds(handler.when, task, task)) return false;
  return !handler.params.present() || matches(JsonView(evaluate(handler.params, task)), task.envelope.params);
}

bool Player::enter_next_handler(Task& task) {
  const bool is_message = task.envelope.method.present();
  // Names with @ are the script's own: a host cannot call them, and "otherwise" does not get those that are delivered.
  const bool is_own_name = task.method.starts_with('@');
  const bool may_match_by_name = !is_message || task.parent || !is_own_name;
  const bool may_fall_back = !(is_own_name && task.parent);
  // For a message the handlers are gone through twice: for its method, and then for "otherwise".
  const std::size_t passes = is_message ? 2 : 1;
  for (; task.next_handler < passes * handlers_.size(); ++task.next_handler) {
    const bool is_fallback = task.next_handler >= handlers_.size();
    Handler& handler = *handlers_[task.next_handler % handlers_.size()];
    const bool may_match = is_fallback ? may_fall_back : may_match_by_name;
    const std::string_view name = is_fallback ? kOnUnknownMethod : task.method;
    if (!may_match || !applies_to(handler, name, task)) continue;
    ++handler.runs;
    task.blocks.push_back({&handler.steps});
    ++task.next_handler;
    return true;
  }
  if (task.owes_answer) answer(task, "error", wire::method_not_found(task.method));
  return false;
}

void Player::run_ready() {
  for (int steps = 0; !ready_.empty() && !exit_status_ && steps < kStepsPerTurn; ++steps) {
    const TaskPtr task = ready_.back();
    if (task->awaiting != Task::Awaiting::nothing) {
      task->is_in_ready = false;
      ready_.pop_back();
    } else if (const Step* step = next_step(*task)) {
      perform(task, *step);
    } else {
      task->is_in_ready = false;
      ready_.pop_back();
      end(task);
    }
  }
  // A task that never waits must not starve the others. Those that serve one message stay in their order.
  if (ready_.size() < 2) return;
  const Task* const busiest = &ready_.back()->root();
  const auto others_end =
      std::find_if(ready_.rbegin(), ready_.rend(), [&](const TaskPtr& task) { return &task->root() != busiest; });
  std::ranges::rotate(ready_, others_end.base());
}

const Step* Player::next_step(Task& task) {
  for (; !task.blocks.empty(); task.blocks.pop_back()) {
    Block& block = task.blocks.back();
    if (block.next_step == block.steps->size()) {
      ++block.round;
      if (block.round < block.rounds.value_or(0)) block.next_step = 0;
    }
    if (block.next_step == block.steps->size()) continue;
    if (block.rounds) task.variables["index"] = std::to_string(block.round);
    if (!block.items.empty()) task.variables["item"] = block.items[static_cast<std::size_t>(block.round)];
    return &(*block.steps)[block.next_step++];
  }
  return nullptr;
}

void Player::end(const TaskPtr& task) {
  if (task->owes_answer)
    answer(*task, "result", task->method == "session/prompt" ? R"({"stopReason":"end_turn"})" : "null");
  if (task->place) tasks_.erase(*std::exchange(task->place, std::nullopt));
}

void Player::wake(const TaskPtr& task) {
  task->awaiting = Task::Awaiting::nothing;
  task->awaited_id.clear();
  task->awaited_task = nullptr;
  // One that is still there is nearly always at the end.
  if (task->is_in_ready) ready_.erase(std::next(std::find(ready_.rbegin(), ready_.rend(), task)).base());
  task->is_in_ready = true;
  ready_.push_back(task);
}

void Player::wake_those_due() {
  const auto now = Clock::now();
  // Newest first, so that the oldest ends up on top and runs first.
  for (auto place = tasks_.rbegin(); place != tasks_.rend(); ++place) {
    const TaskPtr& task = *place;
    const bool time_has_come = task->awaiting == Task::Awaiting::time && task->wake_time <= now;
    if (time_has_come || task->awaited_condition_holds()) wake(task);
  }
}

std::optional<Clock::time_point> Player::next_wake_time() const {
  if (!ready_.empty()) return Clock::now();
  std::optional<Clock::time_point> first;
  for (const TaskPtr& task : tasks_) {
    if (task->awaiting == Task::Awaiting::time) first = std::min(first.value_or(task->wake_time), task->wake_time);
    if (task->awaited_condition_holds()) return Clock::now();
  }
  return first;
}

}  // namespace plugboard::mocks
