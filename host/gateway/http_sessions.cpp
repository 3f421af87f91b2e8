#include "plugboard/gateway/http_sessions.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/process/random_id.hpp"
#include "plugboard/rpc/memory_failures.hpp"

namespace plugboard::gateway {

Result<std::string> HttpSessions::add(std::shared_ptr<Client> client, std::size_t bytes) {
  constexpr std::size_t kSessionBytes = 2048;
  const auto budget = process::MemoryBudget::of(context_.loop());
  bytes += kSessionBytes;
  // They stay for long, so they must leave most of the memory to calls.
  const std::size_t share = budget->limit() / 4;
  if (bytes > share) return rpc::no_room_for("a session", *budget);
  while (entries_.size() >= context_.options.max_sessions || bytes_ + bytes > share) {
    if (end_one_that_is_idle()) continue;
    if (entries_.size() < context_.options.max_sessions) return rpc::no_room_for("a session", *budget);
    return refusal(FailureKind::busy, "too_many_sessions",
                   fmt::format("the limit of sessions (max-sessions) is {}, and all are in use", entries_.size()));
  }
  process::Claim memory(budget);
  if (!memory.try_set(bytes)) return rpc::no_room_for("a session", *budget);
  bytes_ += bytes;
  std::string id = process::random_id();
  entries_.emplace(id, Entry{std::move(client), std::move(memory)});
  if (entries_.size() == 1) end_expired();
  return id;
}

std::shared_ptr<Client> HttpSessions::use(std::string_view id, bool is_work) {
  const auto found = entries_.find(id);
  if (found == entries_.end()) return nullptr;
  found->second.last_used = Clock::now();
  found->second.has_worked |= is_work;
  return found->second.client;
}

void HttpSessions::end(std::string_view id) {
  const auto found = entries_.find(id);
  if (found == entries_.end()) return;
  const auto ended = entries_.extract(found);
  bytes_ -= ended.mapped().memory.bytes();
  ended.mapped().client->leave();
}

void HttpSessions::end_all() {
  while (!entries_.empty()) end(entries_.begin()->first);
}

void HttpSessions::end_standing_streams() {
  for (const auto& [id, entry] : entries_) {
    entry.client->questions().give_up();
    if (entry.client->standing_channel) std::exchange(entry.client->standing_channel, nullptr)->end_without_response();
  }
}

// The one that has been idle longest. But a flood of handshakes must not push out those that clients work with.
bool HttpSessions::end_one_that_is_idle() {
  const auto unused = std::ranges::count_if(entries_, [](const auto& each) { return !each.second.has_worked; });
  const bool is_flood = 2 * static_cast<std::size_t>(unused) > entries_.size();
  // The lowest goes first.
  const auto priority = [is_flood](const Entry& entry) {
    return std::pair(is_flood && entry.has_worked, entry.last_used);
  };
  auto least = entries_.end();
  for (auto each = entries_.begin(); each != entries_.end(); ++each) {
    if (each->second.is_busy()) continue;
    if (least == entries_.end() || priority(each->second) < priority(least->second)) least = each;
  }
  if (least == entries_.end()) return false;
  end(least->first);
  return true;
}

void HttpSessions::end_expired() {
  constexpr int kChecksPerTimeout = 10;
  const Duration timeout = context_.options.session_timeout;
  const auto now = Clock::now();
  for (auto next = entries_.begin(); next != entries_.end();) {
    auto& [id, entry] = *next++;
    if (entry.is_busy()) entry.last_used = now;
    if (now - entry.last_used > timeout) end(id);
  }
  if (!entries_.empty()) timer_.start(timeout / kChecksPerTimeout, [this] { end_expired(); });
}

}  // namespace plugboard::gateway
