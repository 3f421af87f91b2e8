#include "plugboard/gateway/resources.hpp"

#include <algorithm>

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "plugboard/gateway/failures.hpp"
#include "plugboard/gateway/gathering.hpp"
#include "plugboard/gateway/relay.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::gateway {
namespace {

using wire::JsonView;

struct ResourceList {
  ListKind kind;
  std::string_view address;  // The member of each item.
  std::set<std::string> Listed::* remembered;
};
constexpr ResourceList kResources{{"resources/list", "resources", "resources"}, "uri", &Listed::resources};
constexpr ResourceList kTemplates{
    {"resources/templates/list", "resources", "resourceTemplates"}, "uriTemplate", &Listed::templates};

std::string alias_prefix(const SharedPlugin& server) {
  return "plugboard://" + boost::urls::encode(server.id(), boost::urls::unreserved_chars) + "/";
}

// Takes each {expression} for any text.
bool fits_template(std::string_view uri, std::string_view pattern) {
  const std::size_t opening = pattern.find('{');
  if (opening == std::string_view::npos) return uri == pattern;
  if (!uri.starts_with(pattern.substr(0, opening))) return false;
  std::size_t at = opening;
  for (std::size_t closing = pattern.find('}'); closing != std::string_view::npos;
       closing = pattern.find('}', closing + 1)) {
    const std::string_view literal = pattern.substr(closing + 1, pattern.find('{', closing) - closing - 1);
    at = uri.find(literal, at);
    if (at == std::string_view::npos) return false;
    at += literal.size();
  }
  return true;
}

bool lists_itself(const SharedPlugin& server, const std::string& uri) {
  return server.listed.resources.contains(uri) || server.listed.templates.contains(uri);
}

bool has_template_for(const SharedPlugin& server, const std::string& uri) {
  return std::ranges::any_of(server.listed.templates,
                             [&](const std::string& each) { return fits_template(uri, each); });
}

// Null if no list has it.
PluginPtr owner_among(const Plugins& servers, const std::string& uri) {
  for (const auto claims : {lists_itself, has_template_for}) {
    for (const PluginPtr& server : servers) {
      if (claims(*server, uri)) return server;
    }
  }
  return nullptr;
}

PartReader remembering_reader(const ResourceList& list) {
  return [&list](const PluginPtr& server, PartHandler on_read) {
    reader_of(list.kind)(server, [&list, server, on_read = std::move(on_read)](Result<std::string> items) {
      if (items) {
        std::set<std::string>& addresses = server->listed.*list.remembered;
        addresses.clear();
        for (const JsonView item : JsonView(*items).elements()) addresses.insert(item[list.address].string());
      }
      on_read(std::move(items));
    });
  };
}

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
  roster->refresh([&list, weak = std::weak_ptr(roster), &all = *roster, answer] {
    gather(all, all.mcp_servers(), remembering_reader(list), while_alive(weak, answer));
  });
}

void read_both_lists(const PluginPtr& server, const PartHandler& on_read) {
  if (server->listed.has_read_resources) return on_read(std::string());
  remembering_reader(kResources)(server, [server, on_read](const Result<std::string>& /*resources*/) {
    remembering_reader(kTemplates)(server, [server, on_read](const Result<std::string>& /*templates*/) {
      server->listed.has_read_resources = true;
      on_read(std::string());
    });
  });
}

void locate_among(Roster& roster, const std::string& uri,
                  const std::function<void(Roster&, const Location&)>& on_located) {
  Plugins servers = roster.mcp_servers();
  std::string own_uri = uri;
  const auto aliased =
      std::ranges::find_if(servers, [&](const PluginPtr& each) { return uri.starts_with(alias_prefix(*each)); });
  if (aliased != servers.end()) {
    own_uri = uri.substr(alias_prefix(**aliased).size());
    servers = {*aliased};
  }
  const auto read = [has_choice = servers.size() > 1](const PluginPtr& server, const PartHandler& on_read) {
    return has_choice ? read_both_lists(server, on_read) : on_read(std::string());
  };
  const auto choose = [own_uri, on_located](Roster& all, const std::vector<Part>& parts) {
    Location location{{}, own_uri};
    for (const Part& part : parts) {
      if (!part.items) location.failed_start = part.items.failure();
      if (part.items && part.plugin->offers("resources").is_object()) location.servers.push_back(part.plugin);
    }
    if (const PluginPtr owner = owner_among(location.servers, own_uri)) location.servers = {owner};
    on_located(all, location);
  };
  gather(roster, servers, read, while_alive(roster.weak_from_this(), choose));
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
void read_from_first(Roster& roster, const RequestPtr& request, Location location) {
  const PluginPtr server = location.servers.front();
  location.servers.erase(location.servers.begin());
  const std::string params = members_but(request->params(), {"uri"}).string("uri", location.own_uri).finish();
  const auto finish = [location](Roster& all, const RequestPtr& asked, const Result<Reply>& reply) {
    if (reply) return asked->succeed(contents_for(*asked, JsonView(reply->result), location.own_uri));
    if (!location.servers.empty()) return read_from_first(all, asked, location);
    fail_request(*asked, reply.failure());
  };
  Relay::start(server, request, params, while_alive(roster.weak_from_this(), finish));
}

}  // namespace

UriMapper uri_mapper(const Roster& roster, const SharedPlugin& server) {
  return [&roster, &server](std::string uri) {
    const PluginPtr owner = owner_among(roster.mcp_servers(), uri);
    return !owner || owner.get() == &server ? std::move(uri) : alias_prefix(server) + uri;
  };
}

void locate_resource(const std::shared_ptr<Roster>& roster, const std::string& uri,
                     std::function<void(Roster&, const Location&)> on_located) {
  if (!roster->all().empty()) return locate_among(*roster, uri, on_located);
  roster->refresh([&all = *roster, uri, on_located = std::move(on_located)] { locate_among(all, uri, on_located); });
}

void list_resources(const std::shared_ptr<Roster>& roster, const RequestPtr& request) {
  list_addresses(kResources, roster, request);
}

void list_templates(const std::shared_ptr<Roster>& roster, const RequestPtr& request) {
  list_addresses(kTemplates, roster, request);
}

void read_resource(const std::shared_ptr<Roster>& roster, const RequestPtr& request) {
  const JsonView uri = request->params()["uri"];
  if (!uri.is_string()) return request->fail(wire::error_codes::kInvalidParams, must_be("uri", "a string", uri));
  locate_resource(roster, uri.string(), [request](Roster& all, const Location& location) {
    if (!location.servers.empty()) return read_from_first(all, request, location);
    if (location.failed_start) return fail_request(*request, *location.failed_start);
    refuse_resource(*request);
  });
}

}  // namespace plugboard::gateway
