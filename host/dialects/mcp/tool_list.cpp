#include "plugboard/dialects/mcp/tool_list.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/wire/json_writer.hpp"

namespace plugboard::dialects::mcp {
namespace {

constexpr std::size_t kMaxPages = 1000;
constexpr Duration kShortestPause = std::chrono::milliseconds(10);
constexpr Duration kLongestPause = std::chrono::seconds(2);

}  // namespace

ToolList::ToolList(std::shared_ptr<Requests> requests, Settings settings, rpc::Deadline deadline, Owner owner)
    : requests_(std::move(requests)),
      settings_(std::move(settings)),
      deadline_(deadline),
      owner_(std::move(owner)),
      timer_(requests_->connection().loop()) {}

void ToolList::read_first(DoneHandler done) {
  on_first_read_ = std::move(done);
  read();
}

void ToolList::mark_stale() {
  if (is_stale_) return;
  is_stale_ = true;
  if (!reading_) schedule_read();
}

void ToolList::schedule_read() {
  const Duration delay = std::max<Duration>(last_read_ + pause_ - Clock::now(), Duration::zero());
  timer_.start(delay, while_alive(weak_from_this(), &ToolList::read));
}

void ToolList::on_closed() {
  timer_.cancel();
  is_stale_ = false;
  for (const auto& then : std::exchange(waiting_, {})) process::call_guarded(requests_->connection().loop(), then);
}

void ToolList::when_read(std::function<void()> then) {
  std::vector<std::function<void()>>& queue = is_stale_ ? waiting_ : reading_->waiting;
  queue.push_back(std::move(then));
}

void ToolList::read() {
  is_stale_ = false;
  reading_ = Reading{.waiting = std::exchange(waiting_, {})};
  ask_for_page("{}");
}

// All pages share the deadline.
void ToolList::ask_for_page(std::string_view params) {
  rpc::Deadline deadline = deadline_;
  if (!reading_->cursors.empty()) deadline.length -= Clock::now() - reading_->started;
  requests_->send(kListTools, params, {.deadline = deadline, .is_control = true},
                  [self = shared_from_this()](const Result<Reply>& reply) {
                    if (!reply) return self->finish(reply.failure());
                    self->take_page(wire::JsonView(reply->result));
                  });
}

void ToolList::take_page(wire::JsonView page) {
  if (const auto fault = reading_->catalogue.add_page(page, settings_)) return reject(*fault);
  const wire::JsonView cursor = page["nextCursor"];
  // Legacy servers send an empty one after their last page, and their clients stop there.
  const bool is_last = !cursor.is_string() || (cursor.equals("") && !requests_->agreement().is_modern());
  if (is_last) return finish(std::nullopt);
  const bool is_new = reading_->cursors.emplace(cursor.raw()).second;
  if (!is_new) return reject(fmt::format("it gives the cursor {} a second time", describe(cursor)));
  if (reading_->cursors.size() == kMaxPages) return reject(fmt::format("it has over {} pages", kMaxPages));
  ask_for_page(wire::ObjectWriter().json("cursor", cursor.raw()).finish());
}

void ToolList::reject(std::string_view fault) {
  finish(Failure{FailureKind::plugin, std::string(failure_codes::kBadCatalogue),
                 fmt::format("{} gave an invalid list of tools: {}", requests_->connection().peer(), fault),
                 Outcome::completed});
}

void ToolList::finish(std::optional<Failure> failure) {
  Reading ended = std::move(*reading_);
  reading_.reset();
  ended.catalogue.finish();
  const bool has_changed = !failure && ended.catalogue.json() != catalogue_.json();
  if (has_changed) catalogue_ = std::move(ended.catalogue);
  pause_ = has_changed ? kShortestPause : std::clamp(2 * pause_, kShortestPause, kLongestPause);
  last_read_ = Clock::now();
  if (is_stale_) schedule_read();

  if (on_first_read_) return std::exchange(on_first_read_, nullptr)(std::move(failure));
  if (has_changed) owner_.on_changed();
  if (failure && !requests_->connection().closed())
    owner_.on_warning(failure->message + "; the earlier list stays in use");
  for (const auto& then : ended.waiting) process::call_guarded(requests_->connection().loop(), then);
}

}  // namespace plugboard::dialects::mcp
