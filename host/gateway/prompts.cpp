#include "plugboard/gateway/prompts.hpp"

#include "plugboard/gateway/failures.hpp"
#include "plugboard/gateway/gathering.hpp"
#include "plugboard/gateway/relay.hpp"
#include "plugboard/gateway/resource_owners.hpp"
#include "plugboard/gateway/shapes.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::gateway {
namespace {

using wire::JsonView;

constexpr ListKind kPrompts{"prompts/list", "prompts", "prompts"};

// Gives the prompts under the names that clients see, and remembers those.
std::vector<std::string> offer_prompts(SharedPlugin& plugin, JsonView prompts) {
  std::vector<std::string> offered;
  plugin.listed.prompts.clear();
  for (const JsonView prompt : prompts.elements()) {
    const std::string own_name = prompt["name"].string();
    const std::string name = plugin.naming().offered_name(own_name);
    if (plugin.listed.prompts.emplace(name, own_name).second)
      offered.push_back(members_but(prompt, {"name"}).string("name", name).finish());
  }
  return offered;
}

using PromptHandler = std::function<void(Roster&, const PluginPtr&, const std::string& own_name)>;

// Fails the request if no server has the prompt.
void find_prompt(const std::shared_ptr<Roster>& roster, const RequestPtr& request, const std::string& name,
                 const PromptHandler& on_found) {
  const auto refuse_name = [request, name] {
    request->fail(wire::error_codes::kInvalidParams, "there is no prompt " + wire::quote(name));
  };
  const auto look = [=](Roster& all, const PluginPtr& plugin, const std::optional<Failure>& failure) {
    if (plugin && failure) return fail_request(*request, *failure);
    if (!plugin || !plugin->offers("prompts").is_object()) return refuse_name();
    if (const auto known = plugin->listed.prompts.find(name); known != plugin->listed.prompts.end())
      return on_found(all, plugin, known->second);
    // The client may have the name from another host.
    const auto look_again = [=](Roster& still, const Result<std::string>& prompts) {
      if (!prompts) return fail_request(*request, prompts.failure());
      offer_prompts(*plugin, JsonView(*prompts));
      if (!plugin->listed.prompts.contains(name)) return refuse_name();
      on_found(still, plugin, plugin->listed.prompts.at(name));
    };
    reader_of(kPrompts)(plugin, while_alive(all.weak_from_this(), look_again));
  };
  roster->start_owner_of(name, while_alive(std::weak_ptr(roster), look));
}

std::string prompt_for(std::string_view revision, JsonView prompt, const UriMapper& offered_uri) {
  wire::ArrayWriter messages;
  for (const JsonView message : prompt["messages"].elements())
    messages.json(members_but(message, {"content"})
                      .verbatim("content", block_for(revision, message["content"], offered_uri))
                      .finish());
  return members_but(prompt, {"messages"}).verbatim("messages", messages.finish()).finish();
}

// `member` of the request's "ref" becomes `own`.
void complete_on(const PluginPtr& plugin, const RequestPtr& request, std::string_view member, const std::string& own) {
  static constexpr std::string_view kNothing = R"({"completion":{"values":[]}})";
  const std::string ref = members_but(request->params()["ref"], {member}).string(member, own).finish();
  const auto finish = [](const RequestPtr& asked, const Result<Reply>& reply) {
    if (reply) return asked->succeed(reply->result);
    // The gateway has declared the feature, whether or not this server has it.
    if (is_method_not_found(reply.failure())) return asked->succeed(kNothing);
    fail_request(*asked, reply.failure());
  };
  Relay::start(plugin, request, members_but(request->params(), {"ref"}).verbatim("ref", ref).finish(), finish);
}

}  // namespace

void list_prompts(const std::shared_ptr<Roster>& roster, const RequestPtr& request) {
  const auto answer = [request](const Roster& all, const std::vector<Part>& parts) {
    wire::ArrayWriter prompts;
    for (const Part& part : parts) {
      if (!part.items) continue;
      for (const std::string& prompt : offer_prompts(*part.plugin, JsonView(*part.items))) prompts.json(prompt);
    }
    answer_list(all, *request, kPrompts.member, prompts.finish(), parts);
  };
  gather_list(roster, &Roster::mcp_servers, reader_of(kPrompts), answer);
}

void get_prompt(const std::shared_ptr<Roster>& roster, const RequestPtr& request) {
  const JsonView name = request->params()["name"];
  if (!name.is_string()) return request->fail(wire::error_codes::kInvalidParams, must_be("name", "a string", name));
  find_prompt(
      roster, request, name.string(), [request](Roster& all, const PluginPtr& plugin, const std::string& own_name) {
        const auto finish = [&server = *plugin](Roster& still, const RequestPtr& asked, const Result<Reply>& reply) {
          if (!reply) return fail_request(*asked, reply.failure());
          with_offered_uris(still, server, reply->result, [asked](JsonView prompt, const UriMapper& offered_uri) {
            asked->succeed(prompt_for(asked->revision(), prompt, offered_uri));
          });
        };
        Relay::start(plugin, request, members_but(request->params(), {"name"}).string("name", own_name).finish(),
                     while_alive(all.weak_from_this(), finish));
      });
}

void complete_argument(const std::shared_ptr<Roster>& roster, const RequestPtr& request) {
  const JsonView ref = request->params()["ref"];
  const auto [type, name, uri] = ref.pick("type", "name", "uri");
  if (type.equals("ref/prompt") && name.is_string()) {
    return find_prompt(roster, request, name.string(),
                       [request](Roster& /*all*/, const PluginPtr& plugin, const std::string& own_name) {
                         complete_on(plugin, request, "name", own_name);
                       });
  }
  if (!type.equals("ref/resource") || !uri.is_string())
    return request->fail(wire::error_codes::kInvalidParams, must_be("ref", "a prompt's name or a resource's URI", ref));
  locate_resource(roster, uri.string(), [request, uri = uri.string()](Roster& /*all*/, const Location& location) {
    if (location.servers.empty())
      return request->fail(wire::error_codes::kInvalidParams, "there is no resource " + wire::quote(uri));
    complete_on(location.servers.front(), request, "uri", location.own_uri);
  });
}

}  // namespace plugboard::gateway
