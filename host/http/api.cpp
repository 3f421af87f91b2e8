#include "plugboard/http/api.hpp"

#include <set>

#include <fmt/format.h>

#include "plugboard/http/guard.hpp"
#include "plugboard/http/large_requests.hpp"
#include "plugboard/http/routes.hpp"
#include "plugboard/http/unknown_members.hpp"
#include "plugboard/rpc/memory_failures.hpp"

namespace plugboard::http {
namespace {

constexpr std::size_t kMaxRememberedWarnings = 256;

struct Route {
  std::string_view method;
  std::string_view path;
  void (*handle)(const Call&);
  std::vector<std::string_view> members = {};  // Of its body.
};

const std::vector<Route>& all_routes() {
  static const std::vector<Route> table{
      {"POST", "/api/plugins/{id}/invoke", routes::invoke, {"method", "params"}},
      {"GET", "/api/plugins/scan", routes::scan},
      {"GET", "/api/plugins", routes::list},
      {"POST", "/api/plugins", routes::start, {"id", "lazy"}},
      {"POST", "/api/plugins/check", routes::check, {"id"}},
      {"POST", "/api/plugins/reload", routes::reload, {"id"}},
      {"POST", "/api/plugins/{id}/activate", routes::activate},
      {"GET", "/api/plugins/{id}/tools", routes::tools},
      {"POST", "/api/plugins/{id}/call", routes::call_tool, {"tool", "arguments", "credentials"}},
      {"POST", "/api/plugins/{id}/connect", routes::connect},
      {"POST", "/api/plugins/{id}/authenticate", routes::authenticate, {"methodId", "_meta"}},
      {"POST",
       "/api/plugins/{id}/forward",
       routes::forward,
       {"agentSessionId", "message.method", "message.params", "message.jsonrpc", "message.id"}},
      {"POST", "/api/plugins/{id}/prompt", routes::prompt, {"agentSessionId", "text", "prompt", "detach"}},
      {"POST", "/api/plugins/{id}/cancel", routes::cancel, {"agentSessionId"}},
      {"POST", "/api/plugins/{id}/permission", routes::permission, {"agentSessionId", "permissionId", "outcome"}},
      {"GET", "/api/plugins/{id}/permissions", routes::permissions},
      {"GET", "/api/plugins/{id}/turns", routes::turns},
      {"GET", "/api/plugins/{id}/turns/{turnId}", routes::turn},
      {"GET", "/api/plugins/{id}/events", routes::events},
      {"GET", "/api/plugins/{id}/logs", routes::logs},
      {"POST", "/api/plugins/{id}/stop", routes::stop},
      {"POST", "/api/tickets", routes::ticket, {"path"}},
      {"GET", kHealthPath, routes::health},
      {"GET", "/metrics", routes::show_metrics},
      {"GET", "/openapi.json", routes::openapi},
  };
  return table;
}

// Takes each request as far as its route's handler.
class Api : public std::enable_shared_from_this<Api> {
 public:
  Api(runtime::Host& host, std::shared_ptr<Metrics> metrics) : host_(host), metrics_(std::move(metrics)) {}

  void serve(const Route& route, Request&& request, const std::shared_ptr<Responder>& responder) {
    std::shared_ptr<runtime::Instance> instance;
    if (!request.parameters.empty()) {
      auto found = host_.find_instance(request.parameters.front());
      if (!found && host_.is_autostarting(request.parameters.front()))
        return serve_after_autostart(route, std::move(request), responder);
      if (!found) return responder->respond(error_response(found.failure()));
      instance = std::move(*found);
    }
    const auto read = [&route](const Request& whole) {
      Reading reading{read_body(whole.body)};
      if (reading.body && route.method == "POST")
        reading.unknown_members = find_unknown_members(*reading.body, route.members);
      return reading;
    };
    const auto handle = [&route, instance = std::move(instance)](Api& self, const Request& whole,
                                                                 const std::shared_ptr<Responder>& client,
                                                                 Reading reading) {
      if (!reading.body) return client->respond(error_response(reading.body.failure()));
      Call call{self.host_, *self.metrics_, whole, client, std::move(*reading.body), instance};
      self.point_out_unknown_members(route, call, std::move(reading.unknown_members));
      route.handle(call);
    };
    read_request(host_.loop(), std::move(request), responder, read, while_alive(weak_from_this(), handle));
  }

 private:
  struct Reading {
    Result<Body> body;
    std::vector<std::string> unknown_members = {};
  };

  // A client cannot know when the plugins that start with the host are there.
  void serve_after_autostart(const Route& route, Request&& request, const std::shared_ptr<Responder>& responder) {
    struct Waiting {
      Request request;
      std::shared_ptr<Responder> responder;
      process::Claim memory;
    };
    const auto budget = process::MemoryBudget::of(host_.loop());
    const std::size_t bytes = request.body.size();
    if (!budget->has_room_for(bytes))
      return responder->respond(
          error_response(rpc::no_room_for("a request that waits for its plugin to start", *budget)));
    const std::string plugin_id = request.parameters.front();
    const auto waiting =
        std::make_shared<std::optional<Waiting>>(Waiting{std::move(request), responder, process::Claim(budget, bytes)});
    responder->when_client_gone([waiting] { waiting->reset(); });
    const auto serve_if_wanted = [&route, waiting](Api& self) {
      auto kept = std::exchange(*waiting, std::nullopt);
      if (!kept) return;
      kept->memory.set(0);
      self.serve(route, std::move(kept->request), kept->responder);
    };
    host_.when_autostarted(plugin_id, while_alive(weak_from_this(), serve_if_wanted));
  }

  void point_out_unknown_members(const Route& route, Call& call, std::vector<std::string> names) {
    if (names.empty()) return;
    const std::string warning =
        fmt::format(R"(POST {} does not know, and has ignored: "{}")", route.path, fmt::join(names, R"(", ")"));
    // A client makes the same mistake in every request.
    if (warned_.size() == kMaxRememberedWarnings) warned_.clear();
    if (warned_.insert(warning).second) host_.log({runtime::LogLevel::warning, "unknown_members", warning});
    call.responder = naming_unknown_members(std::move(call.responder), std::move(names));
  }

  runtime::Host& host_;
  std::shared_ptr<Metrics> metrics_;
  std::set<std::string> warned_;
};

}  // namespace

void mount_api(Router& router, runtime::Host& host, const std::string& prefix,
               std::function<std::size_t()> count_connections) {
  mount_metered_api(router, host, prefix, std::make_shared<Metrics>(std::move(count_connections)));
}

void mount_metered_api(Router& router, runtime::Host& host, const std::string& prefix,
                       const std::shared_ptr<Metrics>& metrics) {
  const auto api = std::make_shared<Api>(host, metrics);
  for (const Route& route : all_routes()) {
    router.add_taking(std::string(route.method), prefix + std::string(route.path),
                      [api, &route](Request&& request, const std::shared_ptr<Responder>& responder) {
                        api->serve(route, std::move(request), responder);
                      });
  }
}

}  // namespace plugboard::http
