#include "plugboard/gateway/gateway.hpp"

#include <algorithm>

#include "plugboard/gateway/listening.hpp"
#include "plugboard/gateway/prompts.hpp"
#include "plugboard/gateway/resources.hpp"
#include "plugboard/gateway/tools.hpp"

namespace plugboard::gateway {
namespace {

struct Method {
  std::string_view name;
  void (*serve)(const std::shared_ptr<Roster>&, const RequestPtr&);
  bool needs_mcp_server = true;
  bool is_legacy_only = false;
};
constexpr Method kMethods[] = {{.name = mcp::kCallTool, .serve = call_tool, .needs_mcp_server = false},
                               {.name = mcp::kListTools, .serve = list_tools, .needs_mcp_server = false},
                               {"prompts/list", list_prompts},
                               {mcp::kGetPrompt, get_prompt},
                               {mcp::kComplete, complete_argument},
                               {"resources/list", list_resources},
                               {"resources/templates/list", list_templates},
                               {mcp::kReadResource, read_resource},
                               {.name = mcp::kSubscribe, .serve = Listening::subscribe, .is_legacy_only = true},
                               {.name = mcp::kUnsubscribe, .serve = Listening::unsubscribe, .is_legacy_only = true}};

}  // namespace

Gateway::Gateway(runtime::Host& host, runtime::HostOptions host_options, Options options)
    : context_(std::make_shared<Context>(Context{host, std::move(host_options), std::move(options)})),
      listening_(std::make_shared<Listening>()),
      roster_(std::make_shared<Roster>(context_, while_alive(std::weak_ptr(listening_), &Listening::tell_all))) {}

Gateway::~Gateway() = default;

std::shared_ptr<Client> Gateway::new_client() {
  return std::make_shared<Client>(context_, [this](const RequestPtr& request) { serve(request); });
}

std::shared_ptr<Client> Gateway::new_sole_client() {
  auto client = new_client();
  context_->sole_client = client;
  return client;
}

bool Gateway::start_early(const dialects::Manifest& plugin, const DoneHandler& done) {
  const PluginPtr shared = roster_->find_or_add(plugin);
  if (shared) shared->when_started(done);
  return shared != nullptr;
}

void Gateway::end_subscriptions() { listening_->end_subscriptions(); }

// No plugin is started for this, so it is what the plugins' dialects may have.
std::string_view Gateway::capabilities() const {
  if (!roster_->may_have_mcp_servers()) return R"({"tools":{"listChanged":true}})";
  return R"({"tools":{"listChanged":true},"prompts":{"listChanged":true},)"
         R"("resources":{"listChanged":true,"subscribe":true},"completions":{},"logging":{}})";
}

void Gateway::serve(const RequestPtr& request) {
  const std::string& name = request->method();
  if (request->is_modern()) {
    if (name == mcp::kListen) return listening_->listen(roster_, request);
    if (name == mcp::kDiscover) {
      const std::string versions = wire::ArrayWriter().string(mcp::revisions::kModern).finish();
      return request->succeed(
          wire::ObjectWriter().json("supportedVersions", versions).json("capabilities", capabilities()).finish());
    }
  } else {
    if (name == mcp::kInitialize) return initialize(*request);
    if (name == mcp::kPing) return request->succeed("{}");
    if (name == mcp::kSetLevel && roster_->may_have_mcp_servers()) return set_log_level(*request);
  }
  const Method* const method = std::ranges::find(kMethods, name, &Method::name);
  if (method == std::end(kMethods) || (method->is_legacy_only && request->is_modern()) ||
      (method->needs_mcp_server && !roster_->may_have_mcp_servers()))
    return request->fail_with(wire::method_not_found(name));
  if (name.ends_with("/list") && request->params()["cursor"].has_value())
    return request->fail(wire::error_codes::kInvalidParams, "there is no such cursor: each list has one page");
  method->serve(roster_, request);
}

void Gateway::initialize(Request& request) {
  Session& session = request.client().session;
  const auto [offer, offered] = request.params().pick("protocolVersion", "capabilities");
  if (!session.revision.empty())
    return request.fail(wire::error_codes::kInvalidRequest, "initialize has been sent already");
  if (!offer.is_string())
    return request.fail(wire::error_codes::kInvalidParams, must_be("protocolVersion", "a string", offer));
  session.revision = mcp::revision_for_offer(offer.string());
  session.capabilities = capabilities_for_questions(offered);
  listening_->open_session(*roster_, request.client());
  request.succeed(wire::ObjectWriter()
                      .string("protocolVersion", session.revision)
                      .json("capabilities", capabilities())
                      .json("serverInfo", mcp::own_info())
                      .finish());
}

void Gateway::set_log_level(Request& request) const {
  const wire::JsonView level = request.params()["level"];
  if (!severity_of(level))
    return request.fail(wire::error_codes::kInvalidParams, must_be("level", "a log level", level));
  request.client().session.log_level = severity_of(level);
  for (const PluginPtr& server : roster_->mcp_servers()) server->pass_log_level();
  request.succeed("{}");
}

}  // namespace plugboard::gateway
