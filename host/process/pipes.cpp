#include "plugboard/process/pipes.hpp"

#include <array>
#include <map>

#include "plugboard/process/memory_budget.hpp"
#include "plugboard/process/pipe_ends.hpp"

namespace plugboard::process {

namespace {

constexpr Duration kShareOfTurn = std::chrono::microseconds(250);
constexpr std::size_t kSmallestRead = 512;
constexpr std::size_t kMostWrittenInTurn = 256 * 1024;

}  // namespace

struct Reader::State {
  void on_read(std::string_view bytes) {
    if (bytes.empty()) {
      end->close();
      if (on_end) std::exchange(on_end, nullptr)();
      return;
    }
    try {
      deliver(bytes);
    } catch (...) {
      end->read();
      throw;
    }
    if (hold.expired()) end->read();
  }

  // A byte can cost a thousand times as much in a flood of tiny lines as in one large message.
  void deliver(std::string_view bytes) {
    if (!shares_the_loop || bytes.size() < kSmallestRead) return on_data(bytes);
    const auto began = Clock::now();
    on_data(bytes);
    // The next read may be at most 64 times this one.
    constexpr double kFewestShares = 1.0 / 64;
    const double shares_taken = to_seconds(Clock::now() - began) / to_seconds(kShareOfTurn);
    const double fitting = static_cast<double>(bytes.size()) / std::max(shares_taken, kFewestShares);
    end->limit_reads(std::max(static_cast<std::size_t>(fitting), kSmallestRead));
  }

  std::function<void(std::string_view)> on_data;
  std::function<void()> on_end;
  bool shares_the_loop = false;
  std::optional<ReadEnd> end = {};
  std::weak_ptr<void> hold = {};
};

Reader::Reader(EventLoop& loop, Descriptor pipe, std::function<void(std::string_view)> on_data,
               std::function<void()> on_end)
    : state_(std::make_shared<State>()) {
  state_->on_data = std::move(on_data);
  state_->on_end = std::move(on_end);
  state_->end.emplace(loop, std::move(pipe), while_alive(std::weak_ptr(state_), &State::on_read));
  state_->end->read();
}

Reader::~Reader() { close(); }

Hold Reader::hold() {
  if (Hold held = state_->hold.lock()) return held;
  Hold held(this, while_alive(std::weak_ptr(state_), [](State& state, void* /*held*/) { state.end->read(); }));
  state_->hold = held;
  return held;
}

void Reader::share_the_loop() { state_->shares_the_loop = true; }

void Reader::catch_up() {
  if (const std::string bytes = state_->end->take_available(); !bytes.empty()) state_->on_data(bytes);
}

void Reader::drain() {
  const std::string rest = state_->end->take_available();
  close();
  if (!rest.empty()) state_->on_data(rest);
}

void Reader::close() { state_->end->close(); }

struct Writer::State : std::enable_shared_from_this<State> {
  State(EventLoop& owner, std::function<void()> handler)
      : loop(owner), on_broken(std::move(handler)), queued(MemoryBudget::of(owner)) {}

  void schedule_flush() {
    if (!std::exchange(flush_due, true)) post(loop, while_alive(weak_from_this(), &State::flush));
  }

  void flush() {
    flush_due = false;
    if (end->is_open()) drop_sent(0);
    for (std::size_t written_in_turn = 0; !queue.empty() && end->is_open();) {
      if (count_ready() == 0) return;
      // A reader on another core may take the bytes as fast as they come.
      if (written_in_turn >= kMostWrittenInTurn) return schedule_flush();
      const auto taken = write_some();
      if (!taken) {
        close();
        if (on_broken) on_broken();
        break;
      }
      flush_due = *taken == 0;
      if (flush_due) return;
      written_in_turn += *taken;
      const std::string written = on_written ? copy_of_next(*taken) : std::string();
      drop_sent(*taken);
      if (on_written) on_written(written);
    }
    if (finishing) end->close();
    if (on_drained) std::exchange(on_drained, nullptr)();
  }

  // The places stay, so that a ticket still tells whether its message was begun.
  void close() {
    end->close();
    for (std::string& message : queue) std::string().swap(message);
    reserved.clear();
    lost_bytes += queued.bytes();
    queued.set(0);
  }

  [[nodiscard]] std::size_t count_ready() const {
    return reserved.empty() ? queue.size() : reserved.begin()->first - front_ticket;
  }

  // False if it is not reserved.
  bool release(Ticket place) {
    const auto found = reserved.extract(place);
    if (!found) return false;
    queued.set(queued.bytes() - found.mapped());
    if (!corked) schedule_flush();
    return true;
  }

  std::optional<std::size_t> write_some() {
    if (queue.size() == 1) return end->write(std::array{std::string_view(queue.front()).substr(front_sent)});
    std::array<std::string_view, WriteEnd::kMaxParts> parts;
    const std::size_t count = std::min(count_ready(), parts.size());
    std::copy_n(queue.begin(), count, parts.begin());
    parts.front().remove_prefix(front_sent);
    return end->write({parts.data(), count});
  }

  [[nodiscard]] std::string copy_of_next(std::size_t bytes) const {
    std::string copy = queue.front().substr(front_sent, bytes);
    for (auto message = queue.begin() + 1; copy.size() < bytes; ++message)
      copy.append(*message, 0, bytes - copy.size());
    return copy;
  }

  void drop_sent(std::size_t bytes) {
    queued.set(queued.bytes() - bytes);
    front_sent += bytes;
    while (count_ready() > 0 && front_sent >= queue.front().size()) {
      front_sent -= queue.front().size();
      queue.pop_front();
      ++front_ticket;
    }
  }

  EventLoop& loop;
  std::function<void()> on_broken;
  std::function<void()> on_drained;
  std::function<void(std::string_view)> on_written;
  std::optional<WriteEnd> end;
  std::deque<std::string> queue;  // A withdrawn message stays as an empty one, so that tickets remain positions.
  std::map<Ticket, std::size_t> reserved;  // The bytes that count for each such place, which is empty meanwhile.
  Ticket front_ticket = 0;
  std::size_t front_sent = 0;
  Claim queued;
  std::size_t lost_bytes = 0;  // Those that were queued when the pipe closed.
  bool flush_due = false;      // A flush is posted, or waits for room in the pipe.
  bool corked = false;
  bool finishing = false;
};

Writer::Writer(EventLoop& loop, Descriptor pipe, std::function<void()> on_broken)
    : state_(std::make_shared<State>(loop, std::move(on_broken))) {
  state_->end.emplace(loop, std::move(pipe), while_alive(std::weak_ptr(state_), &State::flush));
}

Writer::~Writer() { close(); }

Outbox::Ticket Writer::push(std::string message) {
  if (!is_open()) return kNeverSent;
  state_->queue.push_back(std::move(message));
  state_->queued.set(state_->queued.bytes() + state_->queue.back().size());
  if (!state_->corked) state_->schedule_flush();
  return state_->front_ticket + state_->queue.size() - 1;
}

std::optional<Outbox::Ticket> Writer::reserve(std::size_t bytes) {
  if (!is_open()) return kNeverSent;
  const Ticket place = state_->front_ticket + state_->queue.size();
  state_->queue.emplace_back();
  state_->reserved.emplace(place, bytes);
  state_->queued.set(state_->queued.bytes() + bytes);
  return place;
}

void Writer::fill(Ticket place, std::string&& message) {
  if (!state_->release(place)) return;
  state_->queued.set(state_->queued.bytes() + message.size());
  state_->queue[place - state_->front_ticket] = std::move(message);
}

bool Writer::withdraw(Ticket ticket) {
  if (ticket == kNeverSent || state_->release(ticket)) return true;
  if (ticket < state_->front_ticket || (ticket == state_->front_ticket && state_->front_sent > 0)) return false;
  std::string withdrawn;
  withdrawn.swap(state_->queue[ticket - state_->front_ticket]);
  state_->queued.set(state_->queued.bytes() - withdrawn.size());
  return true;
}

std::size_t Writer::queued_bytes() const { return state_->queued.bytes() + state_->lost_bytes; }

void Writer::cork() { state_->corked = true; }

void Writer::uncork() {
  state_->corked = false;
  if (!state_->flush_due && !state_->queue.empty()) state_->flush();
}

void Writer::observe(std::function<void(std::string_view)> on_written) { state_->on_written = std::move(on_written); }

void Writer::when_drained(std::function<void()> on_drained) {
  state_->on_drained = std::move(on_drained);
  state_->schedule_flush();
}

void Writer::finish() {
  state_->finishing = true;
  state_->schedule_flush();
}

void Writer::close() { state_->close(); }

bool Writer::is_open() const { return state_->end->is_open() && !state_->finishing; }

std::size_t Writer::unread_bytes() const { return state_->end->unread_bytes(); }

}  // namespace plugboard::process
