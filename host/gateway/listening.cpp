#include "plugboard/gateway/listening.hpp"

#include <fmt/core.h>

#include "plugboard/gateway/failures.hpp"

namespace plugboard::gateway {
namespace {

struct ListChange {
  std::string_view filter;
  std::string_view method;
};
constexpr ListChange kListChanges[] = {{"toolsListChanged", mcp::kToolsChanged},
                                       {"promptsListChanged", mcp::kPromptsChanged},
                                       {"resourcesListChanged", mcp::kResourcesChanged}};

std::string subscription_meta(const Request& request) {
  return wire::ObjectWriter().json(mcp::meta::kSubscription, request.id()).finish();
}

}  // namespace

void Listening::add(const std::shared_ptr<Listener>& listener) {
  // Only when the vector would grow, so that the cost of a sweep is spread.
  if (listeners_.size() == listeners_.capacity())
    std::erase_if(listeners_, [](const auto& each) { return each.expired(); });
  listeners_.push_back(listener);
}

void Listening::tell_all(const SharedPlugin& plugin, std::string_view method, const std::string& own_uri) {
  for (const auto& each : std::vector(listeners_)) {
    if (const auto listener = each.lock()) listener->tell(plugin, method, own_uri);
  }
}

void Listening::open_session(const Roster& roster, Client& client) {
  const auto send = [&client](std::string_view method, std::string_view params) {
    return client.standing_channel && client.standing_channel->send(wire::encode_notification(method, params));
  };
  const std::set lists{mcp::kToolsChanged, mcp::kPromptsChanged, mcp::kResourcesChanged};
  client.session.listener = std::make_shared<Listener>(roster.context().loop(), lists, "", send);
  add(client.session.listener);
}

void Listening::subscribe(const std::shared_ptr<Roster>& roster, const RequestPtr& request) {
  const wire::JsonView uri = request->params()["uri"];
  if (!uri.is_string()) return request->fail(wire::error_codes::kInvalidParams, must_be("uri", "a string", uri));
  locate_resource(roster, uri.string(), [request, uri = uri.string()](const Roster& /*all*/, const Location& location) {
    if (!request->is_open()) return;
    if (location.servers.empty() && location.failed_start) return fail_request(*request, *location.failed_start);
    if (const auto why = request->client().session.listener->watch(uri, location))
      return request->fail(wire::error_codes::kInvalidParams, *why);
    request->succeed("{}");
  });
}

void Listening::unsubscribe(const std::shared_ptr<Roster>& /*roster*/, const RequestPtr& request) {
  const wire::JsonView uri = request->params()["uri"];
  if (!uri.is_string()) return request->fail(wire::error_codes::kInvalidParams, must_be("uri", "a string", uri));
  request->client().session.listener->unwatch(uri.string());
  request->succeed("{}");
}

void Listening::listen(const std::shared_ptr<Roster>& roster, const RequestPtr& request) {
  const wire::JsonView filter = request->params()["notifications"];
  constexpr std::size_t kMaxFilterBytes = 1024 * 1024;
  if (filter.raw().size() > kMaxFilterBytes)
    return request->fail(wire::error_codes::kInvalidParams, R"(the limit of "notifications" is 1 MiB)");
  if (!filter.is_object())
    return request->fail(wire::error_codes::kInvalidParams, must_be("notifications", "an object", filter));
  const std::vector<wire::JsonView> uris = filter["resourceSubscriptions"].elements();
  if (uris.size() > kMaxWatchedResources) {
    return request->fail(wire::error_codes::kInvalidParams,
                         fmt::format("the limit of resources in one subscription is {}", kMaxWatchedResources));
  }
  std::set<std::string_view> lists;
  const auto granted = std::make_shared<wire::ObjectWriter>();
  for (const auto& [name, method] : kListChanges) {
    if (!filter[name].is_true() || (method != mcp::kToolsChanged && !roster->may_have_mcp_servers())) continue;
    lists.insert(method);
    granted->boolean(name, true);
  }
  const auto listener = std::make_shared<Listener>(
      roster->context().loop(), lists, subscription_meta(*request),
      [request](std::string_view method, std::string_view params) { return request->notify(method, params); });

  const auto watched = std::make_shared<wire::ArrayWriter>();
  const auto acknowledge = [=](Listening& self) {
    if (const std::string json = watched->finish(); json != "[]") granted->json("resourceSubscriptions", json);
    const std::string params = wire::ObjectWriter()
                                   .json("notifications", granted->finish())
                                   .json("_meta", subscription_meta(*request))
                                   .finish();
    if (!request->notify(mcp::kAcknowledged, params))
      return request->fail(wire::error_codes::kInvalidRequest, "a subscription needs a stream that the client reads");
    self.add(listener);
    self.subscriptions_.emplace(request, listener);
    request->on_cancel(while_alive(self.weak_from_this(), [weak = std::weak_ptr(request)](Listening& still) {
      still.subscriptions_.erase(weak.lock());
    }));
  };
  const auto count_one = after_calls(uris.size() + 1, while_alive(weak_from_this(), acknowledge));
  for (const wire::JsonView each : uris) {
    locate_resource(roster, each.string(), [=, uri = each.string()](const Roster& /*all*/, const Location& location) {
      if (request->is_open() && !listener->watch(uri, location)) watched->string(uri);
      count_one();
    });
  }
  count_one();
}

void Listening::end_subscriptions() {
  for (const auto& [request, listener] : std::exchange(subscriptions_, {}))
    request->succeed(wire::ObjectWriter().json("_meta", subscription_meta(*request)).finish());
}

}  // namespace plugboard::gateway
