#include "plugboard/gateway/http_endpoint.hpp"

#include <fmt/core.h>

#include "plugboard/gateway/http_channel.hpp"
#include "plugboard/gateway/listener.hpp"
#include "plugboard/gateway/mirrored_headers.hpp"
#include "plugboard/http/large_requests.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::gateway {
namespace {

constexpr std::string_view kVersionHeader = "MCP-Protocol-Version";
constexpr std::string_view kSessionHeader = "Mcp-Session-Id";

bool is_modern_message(const http::Request& request, const Message& message) {
  if (message.names_its_revision()) return true;
  return request.header(kVersionHeader) == mcp::revisions::kModern && !message.method.equals(mcp::kInitialize);
}

// Without one there is nothing to get or delete. False if the request has been refused.
bool require_session_header(const http::Request& request, HttpChannel& channel) {
  if (request.header(kSessionHeader) && request.method != "HEAD") return true;
  channel.on_head = [](http::Headers& headers) { headers.emplace_back("Allow", "POST"); };
  channel.refuse_with(405, {},
                      invalid_message("this is an MCP endpoint; without an Mcp-Session-Id it takes only POST"));
  return false;
}

// Gives the error object.
std::optional<std::string> find_fault_in_headers(const http::Request& request, const Message& message) {
  const auto check = [&](std::string_view name, wire::JsonView value) -> std::optional<std::string> {
    const auto mismatch = find_header_mismatch(name, request.header(name), value);
    if (!mismatch) return std::nullopt;
    return wire::error_object(mcp::error_codes::kHeaderMismatch, *mismatch);
  };
  if (auto error = check(kVersionHeader, message.meta()[mcp::meta::kVersion])) return error;
  if (auto error = check("Mcp-Method", message.method)) return error;
  if (message.method.equals(mcp::kReadResource)) return check("Mcp-Name", message.members()["uri"]);
  if (message.method.equals(mcp::kCallTool) || message.method.equals(mcp::kGetPrompt))
    return check("Mcp-Name", message.members()["name"]);
  return std::nullopt;
}

}  // namespace

HttpEndpoint::HttpEndpoint(Gateway& gateway, http::Server& server) : gateway_(gateway), sessions_(gateway.context()) {
  gateway.count_calls_in(metrics_of(server));
  using Handler = void (HttpEndpoint::*)(const http::Request&, const ChannelPtr&);
  const auto add = [&](const std::string& method, Handler handler) {
    server.router().add(
        method, std::string(kHttpPath),
        [this, handler](const http::Request& request, const std::shared_ptr<http::Responder>& responder) {
          (this->*handler)(request, std::make_shared<HttpChannel>(gateway_.context(), request, responder));
        });
  };
  server.router().add_taking("POST", std::string(kHttpPath), std::bind_front(&HttpEndpoint::read_post, this));
  add("GET", &HttpEndpoint::open_standing_stream);
  add("DELETE", &HttpEndpoint::end_session);
}

HttpEndpoint::~HttpEndpoint() { sessions_.end_all(); }

void HttpEndpoint::end_streams() {
  gateway_.end_subscriptions();
  sessions_.end_standing_streams();
}

void HttpEndpoint::read_post(http::Request&& request, const std::shared_ptr<http::Responder>& responder) {
  const auto read = [](const http::Request& whole) {
    return read_message(wire::JsonView(wire::without_byte_order_mark(whole.body)).raw());
  };
  const auto serve = [](HttpEndpoint& self, const http::Request& whole, const std::shared_ptr<http::Responder>& client,
                        const Message& message) {
    self.post(whole, message, std::make_shared<HttpChannel>(self.gateway_.context(), whole, client));
  };
  http::read_request(gateway_.context().loop(), std::move(request), responder, read,
                     while_alive(std::weak_ptr(self_), serve));
}

void HttpEndpoint::post(const http::Request& request, const Message& message, const ChannelPtr& channel) {
  if (!starts_in_any_case(request.header("Content-Type").value_or(""), "application/json"))
    return channel->refuse_with(415, {}, invalid_message("Content-Type must be application/json"));
  if (!channel->accepted().json && !channel->accepted().stream)
    return channel->refuse_with(406, {}, invalid_message("Accept must have application/json and text/event-stream"));
  if (message.is_batch()) {
    if (const auto client = require_session(request, {}, *channel)) client->receive_batch(message.whole, channel);
    return;
  }
  if (message.fault) return channel->refuse_with(400, message.id, *message.fault);
  channel->is_for_request = message.kind() == wire::MessageKind::request;
  if (is_modern_message(request, message)) return post_modern(request, message, channel);
  if (channel->is_for_request && message.method.equals(mcp::kInitialize)) return open_session(message, channel);
  if (const auto client = require_session(request, channel->is_for_request ? message.id : wire::JsonView(), *channel))
    client->receive(message, channel);
}

void HttpEndpoint::post_modern(const http::Request& request, const Message& message, const ChannelPtr& channel) {
  // No notification means anything here: a request is cancelled by closing its stream.
  if (!channel->is_for_request) return channel->end_without_response();
  const wire::JsonView version = message.meta()[mcp::meta::kVersion];
  auto error = version.is_string() ? find_fault_in_headers(request, message) : std::nullopt;
  // A later revision may have other headers.
  const bool is_other_revision =
      !version.equals(mcp::revisions::kModern) && request.header(kVersionHeader) == version.string();
  // Client::receive would find this fault too, but here it gets the status 400.
  if (!error || is_other_revision) error = find_fault_in_modern_meta(message.meta());
  if (error) return channel->refuse_with(400, message.id, *error);
  const std::shared_ptr<Client> client = gateway_.new_client();
  channel->treat_as_modern(request);
  channel->when_client_gone(while_alive(std::weak_ptr(client), &Client::leave));
  client->receive(message, channel);
}

void HttpEndpoint::open_session(const Message& message, const ChannelPtr& channel) {
  const std::shared_ptr<Client> client = gateway_.new_client();
  const auto id = sessions_.add(client, capabilities_for_questions(message.members()["capabilities"]).size());
  if (!id)
    return channel->refuse_with(503, message.id,
                                wire::error_object(wire::error_codes::kInternalError, id.failure().message));
  channel->on_head = [&](http::Headers& headers) {
    if (!client->session.revision.empty()) headers.emplace_back(kSessionHeader, *id);
  };
  // The handshake is answered at once.
  client->receive(message, channel);
  if (client->session.revision.empty()) sessions_.end(*id);
}

std::shared_ptr<Client> HttpEndpoint::require_session(const http::Request& request, wire::JsonView id,
                                                      HttpChannel& channel) {
  const auto version = request.header(kVersionHeader);
  const auto session = request.header(kSessionHeader);
  if (version && !mcp::is_legacy(*version)) {
    channel.refuse_with(400, id,
                        invalid_message(fmt::format("{} is {}, which is no revision with sessions", kVersionHeader,
                                                    wire::quote(*version))));
    return nullptr;
  }
  if (!session) {
    channel.refuse_with(
        400, id,
        invalid_message(
            "a message needs the Mcp-Session-Id that initialize gave, or the protocol's version in its _meta"));
    return nullptr;
  }
  auto client = sessions_.use(*session, id.present());
  if (!client)
    channel.refuse_with(404, id, invalid_message("the session has ended, or is another host's; send initialize again"));
  return client;
}

void HttpEndpoint::open_standing_stream(const http::Request& request, const ChannelPtr& channel) {
  if (!require_session_header(request, *channel)) return;
  const auto client = require_session(request, {}, *channel);
  if (!client) return;
  if (!channel->accepted().stream)
    return channel->refuse_with(406, {}, invalid_message("Accept must have text/event-stream"));
  // The client may have lost the earlier one without our noticing.
  if (const auto earlier = std::exchange(client->standing_channel, channel)) earlier->end_without_response();
  channel->when_client_gone(while_alive(std::weak_ptr(client), [](Client& gone) { gone.standing_channel.reset(); }));
  channel->open_stream();
  client->session.listener->send_what_waits();
}

void HttpEndpoint::end_session(const http::Request& request, const ChannelPtr& channel) {
  if (!require_session_header(request, *channel) || !require_session(request, {}, *channel)) return;
  sessions_.end(*request.header(kSessionHeader));
  channel->respond({200});
}

}  // namespace plugboard::gateway
