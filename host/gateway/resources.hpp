#pragma once

#include <functional>
#include <memory>
#include <string>

#include "plugboard/gateway/request.hpp"
#include "plugboard/gateway/roster.hpp"
#include "plugboard/gateway/shapes.hpp"

// A resource keeps its URI. If two servers list the same one, that of the later id is "plugboard://ID/URI".
namespace plugboard::gateway {

void list_resources(const std::shared_ptr<Roster>& roster, const RequestPtr& request);
void list_templates(const std::shared_ptr<Roster>& roster, const RequestPtr& request);
void read_resource(const std::shared_ptr<Roster>& roster, const RequestPtr& request);

// Valid as long as both arguments are.
UriMapper uri_mapper(const Roster& roster, const SharedPlugin& server);

struct Location {
  Plugins servers;  // Several if no list has the resource, and any of them might.
  std::string own_uri;
  std::optional<Failure> failed_start = {};  // Of a server that might have it too.
};
// Starts the servers that it needs for that.
void locate_resource(const std::shared_ptr<Roster>& roster, const std::string& uri,
                     std::function<void(Roster&, const Location&)> on_located);

}  // namespace plugboard::gateway
