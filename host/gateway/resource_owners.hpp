#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>

#include "plugboard/gateway/gathering.hpp"
#include "plugboard/gateway/shapes.hpp"

// A resource keeps its URI. If two servers have the same one, that of the later id is "plugboard://ID/URI".
namespace plugboard::gateway {

struct ResourceList {
  ListKind kind;
  std::string_view address;  // The member of each item.
  std::set<std::string> Listed::* remembered;
};
inline constexpr ResourceList kResources{{"resources/list", "resources", "resources"}, "uri", &Listed::resources};
inline constexpr ResourceList kTemplates{
    {"resources/templates/list", "resources", "resourceTemplates"}, "uriTemplate", &Listed::templates};

// Reads the list, and remembers whose its addresses are.
PartReader remembering_reader(const ResourceList& list);

// By the lists as they were last read. Valid as long as both arguments are.
UriMapper uri_mapper(const Roster& roster, const SharedPlugin& server);
// Gives `convert` a server's result with the mapper for its URIs. It first reads the lists that it needs for that.
void with_offered_uris(Roster& roster, SharedPlugin& server, const std::string& result,
                       std::function<void(wire::JsonView result, const UriMapper&)> convert);

struct Location {
  Plugins servers;  // Several if any of them might have the resource.
  std::string own_uri;
  std::optional<Failure> failed_start = {};  // Of a server that might have it too.
};
// Starts the servers that it needs for that.
void locate_resource(const std::shared_ptr<Roster>& roster, const std::string& uri,
                     std::function<void(Roster&, const Location&)> on_located);

}  // namespace plugboard::gateway
