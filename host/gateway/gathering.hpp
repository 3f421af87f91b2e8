#pragma once

#include <functional>
#include <string>
#include <vector>

#include "plugboard/gateway/request.hpp"
#include "plugboard/gateway/roster.hpp"

// Lists that are made of a part from each plugin.
namespace plugboard::gateway {

struct Part {
  PluginPtr plugin;
  Result<std::string> items;  // A JSON array.
};
using PartHandler = std::function<void(Result<std::string> items)>;
// Given a plugin that has started.
using PartReader = std::function<void(const PluginPtr&, PartHandler)>;

void read_nothing(const PluginPtr& plugin, const PartHandler& on_read);

enum class WaitLimit {
  none,          // Each plugin has all the time that its start takes.
  list_timeout,  // A plugin that takes longer is left out, so that it does not hide the others.
};
// Starts the plugins and reads their parts, all at once. `done` may come at once.
void gather(const Context& context, const Plugins& plugins, WaitLimit limit, const PartReader& read,
            std::function<void(const std::vector<Part>&)> done);
// The same for a client's list, once the roster has looked for new plugins. `which` picks those that have parts.
void gather_list(const std::shared_ptr<Roster>& roster, Plugins (Roster::*which)() const, PartReader read,
                 std::function<void(Roster&, const std::vector<Part>&)> done);

// One of an MCP server's lists.
struct ListKind {
  std::string_view method;
  std::string_view feature;  // Among its capabilities.
  std::string_view member;   // Of the result.
};
// Reads all of its pages. A server that lacks the feature has an empty one.
PartReader reader_of(ListKind kind);

// Answers with `items`, and names the plugins that are missing from them. If the only one is, that is an error.
void answer_list(const Roster& roster, Request& request, std::string_view member, std::string_view items,
                 const std::vector<Part>& parts);

}  // namespace plugboard::gateway
