#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "plugboard/http/exchange.hpp"
#include "plugboard/http/metrics.hpp"
#include "plugboard/runtime/host.hpp"
#include "plugboard/wire/json_members.hpp"

namespace plugboard::http {

struct Body : wire::JsonMembers {
  bool has_scanned_arguments = false;  // All its members are known to pass the scan of a tool's arguments.
};

// No body counts as an empty object. The content type is not looked at, since curl's default is wrong.
Result<Body> read_body(std::string_view text);

// Whether a call is cancelled when its client goes away: a turn is, and so is any call whose plugin can be told. Any
// other runs on, since to give it up could cost the plugin its process.
bool ends_with_its_client(const runtime::Instance& instance, Metrics::Kind kind);
Metrics::Kind kind_of_call(const runtime::Instance& instance, std::string_view method, std::string_view params);

// A request on its way through a route of the REST API.
struct Call {
  runtime::Host& host;
  Metrics& metrics;
  const Request& request;
  std::shared_ptr<Responder> responder;
  Body body = {};
  std::shared_ptr<runtime::Instance> instance = {};  // If its path names one.

  void reply(std::string json) const { responder->respond({.body = std::move(json)}); }
  void fail(const Failure& failure) const { responder->respond(error_response(failure)); }
  // Answers 400 and returns false if `value` is of another kind.
  [[nodiscard]] bool expect(std::string_view name, wire::JsonView value, wire::JsonKind kind) const;
  // How much of a stream its client has had: Last-Event-ID, or else `after` in the query.
  [[nodiscard]] Result<std::optional<std::uint64_t>> resumed_position() const;
  // Null unless the call `ends_with_its_client`.
  [[nodiscard]] std::shared_ptr<CallHandle> handle_for(Metrics::Kind kind) const;
  [[nodiscard]] ReplyHandler pass_reply_on(Metrics::Kind kind = Metrics::Kind::call) const;
};

}  // namespace plugboard::http
