#include "plugboard/gateway/resource_owners.hpp"

#include <algorithm>
#include <iterator>

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

namespace plugboard::gateway {
namespace {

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

// The first that lists it, or else all that have a template for it.
Plugins claimants_among(const Plugins& servers, const std::string& uri) {
  Plugins fitting;
  for (const PluginPtr& server : servers) {
    if (lists_itself(*server, uri)) return {server};
    if (has_template_for(*server, uri)) fitting.push_back(server);
  }
  return fitting;
}

void read_both_lists(const PluginPtr& server, const PartHandler& on_read) {
  if (server->listed.has_read_resources) return on_read(std::string());
  remembering_reader(kResources)(server, [server, on_read](const Result<std::string>& resources) {
    remembering_reader(kTemplates)(
        server, [server, on_read, has_first = bool(resources)](const Result<std::string>& templates) {
          server->listed.has_read_resources = has_first && templates;
          on_read(std::string());
        });
  });
}

Location choose_among(const std::vector<Part>& parts, const std::string& own_uri) {
  Plugins all;
  std::ranges::transform(parts, std::back_inserter(all), &Part::plugin);
  const Plugins claimants = claimants_among(all, own_uri);
  Location location{{}, own_uri};
  for (const Part& part : parts) {
    if (!claimants.empty() && std::ranges::count(claimants, part.plugin) == 0) continue;
    if (!part.items) location.failed_start = part.items.failure();
    // Another server's resource of that name must not stand in for that of one which is down.
    if (!part.items && !claimants.empty()) break;
    if (part.items && part.plugin->offers("resources").is_object()) location.servers.push_back(part.plugin);
  }
  return location;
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
  const bool has_choice = servers.size() > 1;
  const auto choose = [own_uri, on_located](Roster& all, const std::vector<Part>& parts) {
    on_located(all, choose_among(parts, own_uri));
  };
  gather(roster.context(), servers, has_choice ? WaitLimit::list_timeout : WaitLimit::none,
         has_choice ? read_both_lists : read_nothing, while_alive(roster.weak_from_this(), choose));
}

}  // namespace

PartReader remembering_reader(const ResourceList& list) {
  return [&list](const PluginPtr& server, PartHandler on_read) {
    reader_of(list.kind)(server, [&list, server, on_read = std::move(on_read)](Result<std::string> items) {
      if (items) {
        std::set<std::string>& addresses = server->listed.*list.remembered;
        addresses.clear();
        for (const wire::JsonView item : wire::JsonView(*items).elements())
          addresses.insert(item[list.address].string());
      }
      on_read(std::move(items));
    });
  };
}

UriMapper uri_mapper(const Roster& roster, const SharedPlugin& server) {
  return [&roster, &server](std::string uri) {
    const Plugins claimants = claimants_among(roster.mcp_servers(), uri);
    return claimants.empty() || claimants.front().get() == &server ? std::move(uri) : alias_prefix(server) + uri;
  };
}

void with_offered_uris(Roster& roster, SharedPlugin& server, const std::string& result,
                       std::function<void(wire::JsonView result, const UriMapper&)> convert) {
  const Plugins servers = result.find(R"("uri")") == std::string::npos ? Plugins() : roster.mcp_servers();
  if (servers.size() < 2) return convert(wire::JsonView(result), uri_mapper(roster, server));
  const auto memory =
      std::make_shared<process::Claim>(process::MemoryBudget::of(roster.context().loop()), result.size());
  const auto then = [giver = server.shared_from_this(), result, memory, convert = std::move(convert)](
                        const Roster& all, const std::vector<Part>& /*parts*/) {
    memory->set(0);
    convert(wire::JsonView(result), uri_mapper(all, *giver));
  };
  gather(roster.context(), servers, WaitLimit::list_timeout, read_both_lists,
         while_alive(roster.weak_from_this(), then));
}

void locate_resource(const std::shared_ptr<Roster>& roster, const std::string& uri,
                     std::function<void(Roster&, const Location&)> on_located) {
  roster->refresh_if_stale(
      [&all = *roster, uri, on_located = std::move(on_located)] { locate_among(all, uri, on_located); });
}

}  // namespace plugboard::gateway
