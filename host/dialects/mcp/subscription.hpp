#pragma once

#include <memory>

#include "plugboard/dialects/mcp/requests.hpp"

namespace plugboard::dialects::mcp {

// Listens to a modern server for the changes of its lists, which a legacy one announces unasked.
class Subscription : public std::enable_shared_from_this<Subscription> {
 public:
  struct Owner {
    std::function<void()> on_renewed;  // Changes may have been missed.
    std::function<void(const std::string&)> on_warning;
  };

  Subscription(std::shared_ptr<Requests> requests, Owner owner);

  // Does nothing if the server announces no changes.
  void open();
  void close();
  [[nodiscard]] bool is_open() const { return id_.has_value(); }
  // Whether an event has the id of some other subscription.
  [[nodiscard]] bool is_of_another(wire::JsonView params) const;
  // A server may end it with a cancel, in place of a result.
  void on_cancelled(wire::JsonView params);

 private:
  void on_ended(const Result<Reply>& reply);

  std::shared_ptr<Requests> requests_;
  Owner owner_;
  std::optional<rpc::Connection::CallId> id_;
  process::Timer timer_;
  Duration pause_ = std::chrono::milliseconds(100);  // Before it listens again. It doubles each time.
  bool is_closed_ = false;
};

}  // namespace plugboard::dialects::mcp
