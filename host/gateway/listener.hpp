#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "plugboard/gateway/resource_owners.hpp"

namespace plugboard::gateway {

inline constexpr std::size_t kMaxWatchedResources = 256;

// The changes that one session, or one modern subscription, wants to hear of. One that cannot be sent now is sent
// later.
class Listener {
 public:
  // False if the notification could not be sent.
  using Send = std::function<bool(std::string_view method, std::string_view params)>;

  // `lists` are the methods of their notifications. `meta` is JSON for each notification, or empty.
  Listener(EventLoop& loop, std::set<std::string_view> lists, std::string meta, Send send);

  // Gives why it cannot, if so.
  std::optional<std::string> watch(const std::string& uri, const Location& location);
  void unwatch(const std::string& uri) { watched_.erase(uri); }

  void tell(const SharedPlugin& plugin, std::string_view method, const std::string& own_uri);
  void send_what_waits();

 private:
  struct Watched {
    std::string own_uri;
    std::map<std::string, Watches::Watch> by_plugin;
    process::Claim memory;
  };

  std::shared_ptr<process::MemoryBudget> budget_;
  std::set<std::string_view> lists_;
  std::string meta_;
  Send send_;
  std::map<std::string, Watched> watched_;                 // By the client's URI.
  std::set<std::pair<std::string, std::string>> waiting_;  // Each method, with its URI if it has one.
  process::Timer retry_;
};

}  // namespace plugboard::gateway
