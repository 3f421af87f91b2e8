#pragma once

#include <functional>
#include <memory>
#include <string>
#include <unordered_map>

#include "plugboard/gateway/questions.hpp"
#include "plugboard/gateway/request.hpp"

namespace plugboard::gateway {

class Listener;

// What a legacy client has settled. A modern one says it in each request.
struct Session {
  std::string_view revision = {};  // Empty before the handshake.
  std::string capabilities = "{}";
  std::optional<Severity> log_level = {};
  std::shared_ptr<Listener> listener = {};
};

// Gives the error object.
std::optional<std::string> find_fault_in_modern_meta(const wire::JsonMembers& meta);
// `id` may be anything. One that no request may have is null in the older revisions, and else left out.
std::string error_response(wire::JsonView id, std::string_view error, std::string_view revision = {});

// One client, whatever its transport: it tells the era of each request, and knows which are open.
// Over HTTP each modern request has one of its own.
class Client : public std::enable_shared_from_this<Client> {
 public:
  using Server = std::function<void(const RequestPtr&)>;

  Client(ContextPtr context, Server serve);

  // Each ends the channel, now or later.
  void receive(const Message& message, const std::shared_ptr<Channel>& channel);
  void receive_batch(wire::JsonView messages, const std::shared_ptr<Channel>& channel);
  void refuse(Channel& channel, wire::JsonView id, std::string_view error) const;
  // Cancels its requests, and frees all that it holds.
  void leave();

  [[nodiscard]] const Context& context() const { return *context_; }
  // The capabilities for which a legacy server's questions can reach it, as JSON.
  [[nodiscard]] const std::string& offer() const { return offer_; }
  [[nodiscard]] std::size_t count_open_requests() const { return open_.size(); }
  // For a request, at its end.
  void forget(const Request& request) { open_.erase(request.id()); }

  Session session;
  // For what belongs to no request, in the legacy era. Null while there is none.
  std::shared_ptr<Channel> standing_channel;
  [[nodiscard]] Questions& questions() { return questions_; }

 private:
  void receive_request(const Message& message, const std::shared_ptr<Channel>& channel);
  [[nodiscard]] std::optional<std::string> find_fault(const Message& request) const;
  void take_cancel(std::string_view id);
  // False if no such request is open.
  bool cancel(std::string_view id);
  void note_offer(const Request& request);

  ContextPtr context_;
  Server serve_;
  Questions questions_{*context_};
  std::unordered_map<std::string, std::weak_ptr<Request>> open_;  // By id, as JSON.
  std::string offer_ = "{}";
};

}  // namespace plugboard::gateway
