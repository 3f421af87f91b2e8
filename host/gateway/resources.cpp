#include "plugboard/gateway/resources.hpp"

#include "plugboard/gateway/failures.hpp"
#include "plugboard/gateway/relay.hpp"
#include "plugboard/gateway/request_state.hpp"
#include "plugboard/gateway/resource_owners.hpp"

namespace plugboard::gateway {
namespace {

using wire::JsonView;

void list_addresses(const ResourceList& list, const std::shared_ptr<Roster>& roster, const RequestPtr& request) {
  const auto answer = [&list, request](const Roster& all, const std::vector<Part>& parts) {
    wire::ArrayWriter items;
    for (const Part& part : parts) {
      if (!part.items) continue;
      const UriMapper offered_uri = uri_mapper(all, *part.plugin);
      for (const JsonView item : JsonView(*part.items).elements())
        items.json(
            members_but(item, {list.address}).string(list.address, offered_uri(item[list.address].string())).finish());
    }
    answer_list(all, *request, list.kind.member, items.finish(), parts);
  };
  gather_list(roster, &Roster::mcp_servers, remembering_reader(list), answer);
}

void refuse_resource(Request& request) {
  const JsonView uri = request.params()["uri"];
  request.fail(request.is_modern() ? wire::error_codes::kInvalidParams : mcp::error_codes::kNoSuchResource,
               "there is no resource " + describe(uri), wire::ObjectWriter().json("uri", uri.raw()).finish());
}

std::string contents_for(const Request& request, JsonView result, const std::string& own_uri) {
  const std::string asked = request.params()["uri"].string();
  if (asked == own_uri) return std::string(result.raw());
  const std::string prefix = asked.substr(0, asked.size() - own_uri.size());
  wire::ArrayWriter contents;
  for (const JsonView item : result["contents"].elements())
    contents.json(members_but(item, {"uri"}).string("uri", prefix + item["uri"].string()).finish());
  return members_but(result, {"contents"}).verbatim("contents", contents.finish()).finish();
}

// Reading changes nothing, so each server that might have the resource is asked in turn.
void read_from_first(const RequestPtr& request, Location location) {
  const PluginPtr server = location.servers.front();
  location.servers.erase(location.servers.begin());
  const std::string params = members_but(request->params(), {"uri"}).string("uri", location.own_uri).finish();
  Relay::start(server, request, params, [location](const RequestPtr& asked, const Result<Reply>& reply) {
    if (reply) return asked->succeed(contents_for(*asked, JsonView(reply->result), location.own_uri));
    if (!location.servers.empty()) return read_from_first(asked, location);
    fail_request(*asked, reply.failure());
  });
}

void read_at(const RequestPtr& request, Location location) {
  if (location.servers.empty() && location.failed_start) return fail_request(*request, *location.failed_start);
  if (location.servers.empty()) return refuse_resource(*request);
  const auto [state, answers] = request->params().pick("requestState", "inputResponses");
  if (request->is_modern() && (state.present() || answers.present()))
    std::erase_if(location.servers, [&](const PluginPtr& server) { return !is_state_of(server->id(), state); });
  if (location.servers.empty())
    return request->fail(wire::error_codes::kInvalidParams,
                         R"(the "requestState" is not that of a server with this resource)");
  read_from_first(request, std::move(location));
}

}  // namespace

void list_resources(const std::shared_ptr<Roster>& roster, const RequestPtr& request) {
  list_addresses(kResources, roster, request);
}

void list_templates(const std::shared_ptr<Roster>& roster, const RequestPtr& request) {
  list_addresses(kTemplates, roster, request);
}

void read_resource(const std::shared_ptr<Roster>& roster, const RequestPtr& request) {
  const JsonView uri = request->params()["uri"];
  if (!uri.is_string()) return request->fail(wire::error_codes::kInvalidParams, must_be("uri", "a string", uri));
  locate_resource(roster, uri.string(),
                  [request](Roster& /*all*/, const Location& location) { read_at(request, location); });
}

}  // namespace plugboard::gateway
