#include "plugboard/http/api.hpp"

#include <array>

#include <fmt/core.h>

#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/dialects/dialect.hpp"
#include "plugboard/http/guard.hpp"
#include "plugboard/http/metrics.hpp"
#include "plugboard/http/representation.hpp"
#include "plugboard/http/streams.hpp"
#include "plugboard/rpc/memory_failures.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::http {
namespace {

using runtime::Instance;
using wire::JsonKind;
using wire::JsonView;
using wire::ObjectWriter;

// Above every dialect's own limit, so that the error for deep params can name that.
constexpr int kMaxBodyDepth = 256;

Response response_to(const Result<Reply>& reply, const std::string& instance_id) {
  try {
    if (!reply) return error_response(reply.failure());
    return {.body = ObjectWriter()
                        .string("instanceId", instance_id)
                        .string("requestId", reply->request_id)
                        .json("result", reply->result)
                        .finish()};
  } catch (const std::bad_alloc&) {
    return error_response(rpc::allocation_failed_for("the reply").with(Outcome::outcome_unknown));
  }
}

// A request on its way through a route.
struct Call {
  runtime::Host& host;
  Metrics& metrics;
  const std::shared_ptr<Responder>& responder;
  JsonView body;
  std::shared_ptr<Instance> instance;
  bool wants_only_head = false;

  void reply(std::string json) const { responder->respond({.body = std::move(json)}); }
  void fail(const Failure& failure) const { responder->respond(error_response(failure)); }

  // Answers 400 and returns false if `value` is of another kind.
  [[nodiscard]] bool expect(std::string_view name, JsonView value, JsonKind kind) const {
    if (value.kind() == kind) return true;
    fail(invalid_request(must_be(name, describe(kind), value)));
    return false;
  }

  // When its client goes away, a turn ends, and so does a call if the plugin can be told. Any other runs on.
  [[nodiscard]] std::shared_ptr<CallHandle> handle_for(Metrics::Kind kind) const {
    if (kind != Metrics::Kind::turn && !instance->manifest().dialect->tells_of_cancel) return nullptr;
    auto handle = std::make_shared<CallHandle>();
    responder->when_client_gone([handle] { handle->cancel(); });
    return handle;
  }

  [[nodiscard]] ReplyHandler pass_reply_on(Metrics::Kind kind = Metrics::Kind::call) const {
    return [responder = responder, instance = instance,
            meter = metrics.begin(instance->manifest().id, kind)](const Result<Reply>& reply) {
      if (reply) {
        meter->succeed();
      } else {
        meter->fail(reply.failure());
      }
      responder->respond(response_to(reply, instance->id()));
    };
  }
};

void scan(const Call& call) {
  call.host.scan_in_background([responder = call.responder](const Result<runtime::Scan>& found) {
    responder->respond(found ? Response{.body = to_json(*found)} : error_response(found.failure()));
  });
}

void list(const Call& call) {
  wire::ArrayWriter running;
  for (const auto& instance : call.host.instances()) running.json(to_json(*instance));
  // A scan that fails must not hide what is running.
  call.host.scan_in_background(
      [responder = call.responder, running = running.finish()](const Result<runtime::Scan>& found) {
        responder->respond({.body = ObjectWriter()
                                        .json("running", running)
                                        .json("available", found ? to_json(found->plugins) : "[]")
                                        .json("scanError", found ? "" : to_json(found.failure()))
                                        .finish()});
      });
}

void start(const Call& call) {
  const auto [id, lazy] = call.body.pick("id", "lazy");
  if (!call.expect("id", id, JsonKind::string)) return;
  if (lazy.has_value() && !call.expect("lazy", lazy, JsonKind::boolean)) return;
  const auto on_started = [responder = call.responder](const Result<std::shared_ptr<Instance>>& started) {
    if (!started) return responder->respond(error_response(started.failure()));
    const Instance& instance = **started;
    responder->respond(
        {.body = ObjectWriter()
                     .string("instanceId", instance.id())
                     .string("sessionId", instance.session_id())
                     .string("pluginId", instance.manifest().id)
                     .string("status", instance.state() == runtime::State::initialized ? "initialized" : "started")
                     .finish()});
  };
  call.host.start(id.string(), lazy.is_true() ? runtime::Activation::on_first_call : runtime::Activation::at_start,
                  on_started);
}

// The report of a check or a reload that failed is also an error reply.
Response not_ready(const Failure& failure) {
  Response response = error_response(failure);
  if (failure.kind != FailureKind::plugin && failure.kind != FailureKind::deadline) return response;
  const auto [phase, diagnostic] = JsonView(failure.details).pick("phase", "diagnostic");
  response.body = ObjectWriter()
                      .json("error", to_json(failure))
                      .boolean("ready", false)
                      .json("phase", phase.raw())
                      .string("code", failure.code)
                      .json("diagnostic", diagnostic.raw())
                      .finish();
  return response;
}

void check(const Call& call) {
  if (!call.expect("id", call.body["id"], JsonKind::string)) return;
  call.host.check(call.body["id"].string(), [responder = call.responder](const Result<runtime::Admission>& admitted) {
    if (!admitted) return responder->respond(not_ready(admitted.failure()));
    responder->respond({.body = ObjectWriter()
                                    .string("pluginId", admitted->plugin_id)
                                    .boolean("ready", true)
                                    .string("phase", "ready")
                                    .json("tools", admitted->tools)
                                    .finish()});
  });
}

void reload(const Call& call) {
  if (!call.expect("id", call.body["id"], JsonKind::string)) return;
  call.host.reload(call.body["id"].string(),
                   [responder = call.responder](const Result<std::vector<std::shared_ptr<Instance>>>& reloaded) {
                     if (!reloaded) return responder->respond(not_ready(reloaded.failure()));
                     wire::ArrayWriter ids;
                     for (const auto& instance : *reloaded) ids.string(instance->id());
                     responder->respond({.body = ObjectWriter()
                                                     .string("instanceId", reloaded->back()->id())
                                                     .json("instanceIds", ids.finish())
                                                     .string("pluginId", reloaded->back()->manifest().id)
                                                     .string("status", "reloaded")
                                                     .finish()});
                   });
}

void tools(const Call& call) {
  const auto catalogue = call.instance->tools();
  if (!catalogue) return call.fail(catalogue.failure());
  call.reply(ObjectWriter().json("tools", *catalogue).finish());
}

void call_tool(const Call& call) {
  const auto [tool, arguments, credentials] = call.body.pick("tool", "arguments", "credentials");
  if (!call.expect("tool", tool, JsonKind::string)) return;
  call.instance->call_tool(
      {tool.string(), std::string(arguments.has_value() ? arguments.raw() : "{}"),
       std::string(credentials.has_value() ? credentials.raw() : ""), call.handle_for(Metrics::Kind::call)},
      call.pass_reply_on());
}

void activate(const Call& call) {
  call.instance->activate(
      [responder = call.responder, id = call.instance->id()](const std::optional<Failure>& failure) {
        if (failure) return responder->respond(error_response(*failure));
        responder->respond({.body = ObjectWriter().string("instanceId", id).string("status", "running").finish()});
      });
}

void invoke(const Call& call) {
  const auto [method, params] = call.body.pick("method", "params");
  if (!call.expect("method", method, JsonKind::string)) return;
  const std::string name = method.string();
  const std::string_view text = params.has_value() ? params.raw() : "";
  const Metrics::Kind kind = call.instance->opens_turn(name, text) ? Metrics::Kind::turn : Metrics::Kind::call;
  call.instance->call_method(name, text, call.handle_for(kind), call.pass_reply_on(kind));
}

// The body's agentPath is ignored: the host starts only what a manifest names.
void connect(const Call& call) { call.instance->connect(call.pass_reply_on()); }

void forward(const Call& call) {
  auto request = dialects::AgentRequest::from_json(call.body);
  if (!request) return call.fail(request.failure());
  const Metrics::Kind kind = request->opens_turn() ? Metrics::Kind::turn : Metrics::Kind::call;
  call.instance->forward(std::move(*request), call.pass_reply_on(kind), call.handle_for(kind));
}

void prompt(const Call& call) {
  const auto [session, text, blocks] = call.body.pick("agentSessionId", "text", "prompt");
  if (!call.expect("agentSessionId", session, JsonKind::string)) return;
  const bool has_blocks = blocks.has_value() && !text.has_value();
  if (has_blocks && !call.expect("prompt", blocks, JsonKind::array)) return;
  if (!has_blocks && !call.expect("text", text, JsonKind::string)) return;
  const std::string content = has_blocks ? std::string(blocks.raw()) : dialects::acp::text_content(text.raw());
  const auto on_stream = [responder = call.responder,
                          meter = call.metrics.begin(call.instance->manifest().id, Metrics::Kind::turn)](
                             Result<std::shared_ptr<runtime::TurnStream>> turn) {
    const auto count_its_end = [meter](const runtime::TurnEvent& event) {
      if (const auto* error = std::get_if<runtime::Error>(&event)) return meter->fail(error->failure);
      if (dialects::ends_turn(event)) meter->succeed();
    };
    if (turn) return responder->respond(stream_response(std::move(*turn), StreamFormat::ndjson, count_its_end));
    meter->fail(turn.failure());
    responder->respond(error_response(turn.failure()));
  };
  call.instance->stream(dialects::AgentRequest::prompt(session.string(), content), on_stream);
}

void cancel(const Call& call) {
  const JsonView session = call.body["agentSessionId"];
  if (call.expect("agentSessionId", session, JsonKind::string))
    call.instance->cancel(session.string(), call.pass_reply_on());
}

void permission(const Call& call) {
  const auto [session, id, outcome] = call.body.pick("agentSessionId", "permissionId", "outcome");
  if (call.expect("agentSessionId", session, JsonKind::string) && call.expect("permissionId", id, JsonKind::string) &&
      call.expect("outcome", outcome, JsonKind::object)) {
    call.instance->answer_permission(session.string(), id.string(), std::string(outcome.raw()), call.pass_reply_on());
  }
}

void events(const Call& call) {
  // A subscriber would use up the events that nobody has heard.
  if (call.wants_only_head)
    return call.responder->respond(stream_response(std::shared_ptr<runtime::EventStream>(), StreamFormat::ndjson));
  call.responder->respond(stream_response(call.instance->events(), StreamFormat::ndjson));
}

void logs(const Call& call) {
  wire::ArrayWriter lines;
  for (const std::string& line : call.instance->logs()) lines.string(line);
  call.reply(ObjectWriter().json("lines", lines.finish()).finish());
}

void stop(const Call& call) {
  call.instance->stop([responder = call.responder] { responder->respond({.body = R"({"status":"stopped"})"}); });
}

void health(const Call& call) {
  const bool is_well = !call.host.is_shutting_down();
  call.responder->respond({is_well ? 200 : 503, is_well ? R"({"status":"ok"})" : R"({"status":"stopping"})"});
}

void show_metrics(const Call& call) {
  call.responder->respond({200, call.metrics.text(call.host), "text/plain; version=0.0.4; charset=utf-8"});
}

void openapi(const Call& call) {
  constexpr std::pair<std::string_view, std::string_view> kFiles[] = {
#include "openapi.inc"
  };
  call.reply(wire::compact(kFiles[0].second));
}

struct Route {
  std::string_view method;
  std::string_view path;
  void (*handle)(const Call&);
};

constexpr std::array kRoutes{
    Route{"POST", "/api/plugins/{id}/invoke", invoke},
    Route{"GET", "/api/plugins/scan", scan},
    Route{"GET", "/api/plugins", list},
    Route{"POST", "/api/plugins", start},
    Route{"POST", "/api/plugins/check", check},
    Route{"POST", "/api/plugins/reload", reload},
    Route{"POST", "/api/plugins/{id}/activate", activate},
    Route{"GET", "/api/plugins/{id}/tools", tools},
    Route{"POST", "/api/plugins/{id}/call", call_tool},
    Route{"POST", "/api/plugins/{id}/connect", connect},
    Route{"POST", "/api/plugins/{id}/forward", forward},
    Route{"POST", "/api/plugins/{id}/prompt", prompt},
    Route{"POST", "/api/plugins/{id}/cancel", cancel},
    Route{"POST", "/api/plugins/{id}/permission", permission},
    Route{"GET", "/api/plugins/{id}/events", events},
    Route{"GET", "/api/plugins/{id}/logs", logs},
    Route{"POST", "/api/plugins/{id}/stop", stop},
    Route{"GET", kHealthPath, health},
    Route{"GET", "/metrics", show_metrics},
    Route{"GET", "/openapi.json", openapi},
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

void run_route(const Route& route, Call call, const Request& request) {
  if (!request.parameters.empty()) {
    auto instance = call.host.find_instance(request.parameters.back());
    if (!instance) return call.fail(instance.failure());
    call.instance = std::move(*instance);
  }
  const auto body = read_body(request.body);
  if (!body) return call.fail(body.failure());
  call.body = *body;
  call.wants_only_head = request.method == "HEAD";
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
                 run_route(route, {host, *metrics, responder, {}, nullptr}, request);
               });
  }
}

}  // namespace plugboard::http
