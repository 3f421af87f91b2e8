#include "plugboard/http/api.hpp"

#include <array>

#include <fmt/core.h>

#include "plugboard/http/guard.hpp"
#include "plugboard/http/routes.hpp"
#include "plugboard/rpc/memory_failures.hpp"

namespace plugboard::http {
namespace {

using wire::JsonView;

// Above every dialect's own limit, so that the error for deep params can name that.
constexpr int kMaxBodyDepth = 256;

struct Route {
  std::string_view method;
  std::string_view path;
  void (*handle)(const Call&);
};

constexpr std::array kRoutes{
    Route{"POST", "/api/plugins/{id}/invoke", routes::invoke},
    Route{"GET", "/api/plugins/scan", routes::scan},
    Route{"GET", "/api/plugins", routes::list},
    Route{"POST", "/api/plugins", routes::start},
    Route{"POST", "/api/plugins/check", routes::check},
    Route{"POST", "/api/plugins/reload", routes::reload},
    Route{"POST", "/api/plugins/{id}/activate", routes::activate},
    Route{"GET", "/api/plugins/{id}/tools", routes::tools},
    Route{"POST", "/api/plugins/{id}/call", routes::call_tool},
    Route{"POST", "/api/plugins/{id}/connect", routes::connect},
    Route{"POST", "/api/plugins/{id}/authenticate", routes::authenticate},
    Route{"POST", "/api/plugins/{id}/forward", routes::forward},
    Route{"POST", "/api/plugins/{id}/prompt", routes::prompt},
    Route{"POST", "/api/plugins/{id}/cancel", routes::cancel},
    Route{"POST", "/api/plugins/{id}/permission", routes::permission},
    Route{"GET", "/api/plugins/{id}/permissions", routes::permissions},
    Route{"GET", "/api/plugins/{id}/turns", routes::turns},
    Route{"GET", "/api/plugins/{id}/turns/{turnId}", routes::turn},
    Route{"GET", "/api/plugins/{id}/events", routes::events},
    Route{"GET", "/api/plugins/{id}/logs", routes::logs},
    Route{"POST", "/api/plugins/{id}/stop", routes::stop},
    Route{"POST", "/api/tickets", routes::ticket},
    Route{"GET", kHealthPath, routes::health},
    Route{"GET", "/metrics", routes::show_metrics},
    Route{"GET", "/openapi.json", routes::openapi},
};

// No body counts as an empty object. The content type is not looked at, since curl's default is wrong.
Result<JsonView> read_body(std::string_view body) {
  body = wire::without_byte_order_mark(body);
  if (!JsonView(body).present()) return JsonView("{}");
  const auto finding = wire::scan(body, {.max_depth = kMaxBodyDepth});
  if (!finding && JsonView(body).is_object()) return JsonView(body);
  return refusal(FailureKind::bad_request, "invalid_body",
                 finding ? "the body cannot be read: " + rpc::describe(*finding)
                         : fmt::format("the body must be a JSON object, but is {}", describe(JsonView(body).kind())));
}

void run_route(const Route& route, Call call);

// A client cannot know when the plugins that start with the host are there.
void run_after_autostart(const Route& route, const Call& call) {
  const auto budget = process::MemoryBudget::of(call.host.loop());
  const auto memory = std::make_shared<process::Claim>(budget);
  if (!memory->try_set(call.request.body.size()))
    return call.fail(rpc::no_room_for("a request that waits for its plugin to start", *budget));
  const auto kept = std::make_shared<std::optional<Request>>(call.request);
  call.responder->when_client_gone([kept, memory] {
    kept->reset();
    memory->set(0);
  });
  call.host.when_autostarted(call.request.parameters.front(), [&route, &host = call.host, &metrics = call.metrics,
                                                               responder = call.responder, kept, memory] {
    memory->set(0);
    if (const auto request = std::exchange(*kept, std::nullopt)) run_route(route, {host, metrics, *request, responder});
  });
}

void run_route(const Route& route, Call call) {
  const Request& request = call.request;
  if (!request.parameters.empty()) {
    auto instance = call.host.find_instance(request.parameters.front());
    if (!instance && call.host.is_autostarting(request.parameters.front())) return run_after_autostart(route, call);
    if (!instance) return call.fail(instance.failure());
    call.instance = std::move(*instance);
  }
  const auto body = read_body(request.body);
  if (!body) return call.fail(body.failure());
  call.body = *body;
  route.handle(call);
}

}  // namespace

void mount_api(Router& router, runtime::Host& host, const std::string& prefix,
               std::function<std::size_t()> count_connections) {
  mount_metered_api(router, host, prefix, std::make_shared<Metrics>(std::move(count_connections)));
}

void mount_metered_api(Router& router, runtime::Host& host, const std::string& prefix,
                       const std::shared_ptr<Metrics>& metrics) {
  for (const Route& route : kRoutes) {
    router.add(std::string(route.method), prefix + std::string(route.path),
               [&host, &route, metrics](const Request& request, const std::shared_ptr<Responder>& responder) {
                 run_route(route, {host, *metrics, request, responder});
               });
  }
}

}  // namespace plugboard::http
