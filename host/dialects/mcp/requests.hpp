#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_map>

#include "plugboard/dialects/mcp/negotiation.hpp"
#include "plugboard/dialects/reverse_calls.hpp"

namespace plugboard::dialects::mcp {

// The capabilities for which the embedding program has a handler, as JSON.
std::string client_capabilities(const ReverseHandlers& handlers);

// The host's requests to an open server, in its era: their "_meta", progress and cancels, and the further rounds in
// which a modern server has its questions answered.
class Requests : public std::enable_shared_from_this<Requests> {
 public:
  Requests(std::shared_ptr<rpc::Connection> connection, Agreement agreement, std::string plugin_id,
           std::shared_ptr<const ReverseHandlers> handlers);

  // `params` is a JSON object, or empty. The deadline is for all rounds together. Returns the id of the first.
  std::optional<rpc::Connection::CallId> send(std::string_view method, std::string_view params,
                                              const rpc::CallOptions& options, ReplyHandler on_reply);
  std::optional<rpc::Connection::CallId> send(std::string_view method, const wire::JsonMembers& params,
                                              const rpc::CallOptions& options, ReplyHandler on_reply);
  void on_progress(wire::JsonView params) const;
  // Ends the requests that wait for the embedding program, and so are not open on the connection.
  void on_closed(const Failure& why);

  [[nodiscard]] const Agreement& agreement() const { return agreement_; }
  [[nodiscard]] rpc::Connection& connection() const { return *connection_; }

 private:
  struct Request;
  using RequestPtr = std::shared_ptr<Request>;

  std::optional<rpc::Connection::CallId> send_round(const RequestPtr& request, std::string_view params);
  void on_answer(const RequestPtr& request, Result<Reply> reply);
  void gather_input(const RequestPtr& request, wire::JsonView result);
  void take_input(const RequestPtr& request, const std::string& key, const ReverseAnswer& answer);
  void repeat(const RequestPtr& request);
  void end(const RequestPtr& request, Result<Reply> outcome);
  [[nodiscard]] Failure cannot_finish(const Request& request, std::string_view code, std::string_view why) const;

  std::shared_ptr<rpc::Connection> connection_;
  Agreement agreement_;
  std::string plugin_id_;
  std::shared_ptr<const ReverseHandlers> handlers_;
  std::string meta_;  // For every request. Empty in the legacy era.
  std::unordered_map<std::string, std::shared_ptr<CallHandle>> by_token_;  // The live progress tokens, as JSON.
  std::vector<RequestPtr> gathering_;
  std::uint64_t tokens_made_ = 0;
};

}  // namespace plugboard::dialects::mcp
