#pragma once

#include <map>
#include <memory>
#include <vector>

#include "plugboard/gateway/client.hpp"
#include "plugboard/gateway/listener.hpp"

namespace plugboard::gateway {

// All who listen for changes, and the requests by which they say so.
class Listening : public std::enable_shared_from_this<Listening> {
 public:
  void tell_all(const SharedPlugin& plugin, std::string_view method, const std::string& own_uri);

  // The legacy era.
  void open_session(const Roster& roster, Client& client);
  static void subscribe(const std::shared_ptr<Roster>& roster, const RequestPtr& request);
  static void unsubscribe(const std::shared_ptr<Roster>& roster, const RequestPtr& request);

  // The modern one.
  void listen(const std::shared_ptr<Roster>& roster, const RequestPtr& request);
  void end_subscriptions();

 private:
  void add(const std::shared_ptr<Listener>& listener);

  std::vector<std::weak_ptr<Listener>> listeners_;
  std::map<RequestPtr, std::shared_ptr<Listener>> subscriptions_;
};

}  // namespace plugboard::gateway
