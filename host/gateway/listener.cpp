#include "plugboard/gateway/listener.hpp"

#include <fmt/core.h>

#include "plugboard/rpc/memory_failures.hpp"

namespace plugboard::gateway {

Listener::Listener(EventLoop& loop, std::set<std::string_view> lists, std::string meta, Send send)
    : budget_(process::MemoryBudget::of(loop)),
      lists_(std::move(lists)),
      meta_(std::move(meta)),
      send_(std::move(send)),
      retry_(loop) {}

std::optional<std::string> Listener::watch(const std::string& uri, const Location& location) {
  // The URI stands in several places.
  constexpr std::size_t kCopies = 4;
  constexpr std::size_t kOverheadBytes = 512;
  if (watched_.contains(uri)) return std::nullopt;
  if (watched_.size() >= kMaxWatchedResources)
    return fmt::format("the limit of resources that one client subscribes to is {}", kMaxWatchedResources);
  Watched watched{location.own_uri, {}, process::Claim(budget_)};
  if (!watched.memory.try_set(kCopies * uri.size() + kOverheadBytes))
    return rpc::no_room_for("a subscription", *budget_).message;
  for (const PluginPtr& server : location.servers) {
    if (server->offers("resources")["subscribe"].is_true())
      watched.by_plugin[server->id()] = server->watches().add(location.own_uri);
  }
  if (watched.by_plugin.empty()) return "no server that might have this resource tells of changes";
  watched_.emplace(uri, std::move(watched));
  return std::nullopt;
}

void Listener::tell(const SharedPlugin& plugin, std::string_view method, const std::string& own_uri) {
  if (lists_.contains(method)) waiting_.emplace(method, "");
  for (const auto& [uri, watched] : watched_) {
    if (method != mcp::kResourceUpdated || !watched.by_plugin.contains(plugin.id())) continue;
    if (!own_uri.starts_with(watched.own_uri)) continue;
    // A server may name a part of the resource.
    const std::string part = own_uri.substr(watched.own_uri.size());
    if (!part.empty() && !part.starts_with('/') && !uri.ends_with('/')) continue;
    waiting_.emplace(method, waiting_.size() < kMaxWatchedResources ? uri + part : uri);
  }
  send_what_waits();
}

void Listener::send_what_waits() {
  while (!waiting_.empty()) {
    const auto& [method, uri] = *waiting_.begin();
    const std::string params =
        wire::ObjectWriter().json("uri", uri.empty() ? "" : wire::json_string(uri)).json("_meta", meta_).finish();
    if (!send_(method, params)) return retry_.start(std::chrono::seconds(1), [this] { send_what_waits(); });
    waiting_.erase(waiting_.begin());
  }
}

}  // namespace plugboard::gateway
