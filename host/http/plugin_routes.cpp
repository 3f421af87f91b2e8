#include "plugboard/http/representation.hpp"
#include "plugboard/http/routes.hpp"
#include "plugboard/http/streams.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::http::routes {

using runtime::Instance;
using wire::JsonKind;
using wire::JsonView;
using wire::ObjectWriter;

namespace {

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

}  // namespace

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

void check(const Call& call) {
  const JsonView id = call.body["id"];
  if (!call.expect("id", id, JsonKind::string)) return;
  call.host.check(id.string(), [responder = call.responder](const Result<runtime::Admission>& admitted) {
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
  const JsonView id = call.body["id"];
  if (!call.expect("id", id, JsonKind::string)) return;
  using Instances = std::vector<std::shared_ptr<Instance>>;
  const auto on_reloaded = [responder = call.responder](const Result<Instances>& reloaded) {
    if (!reloaded) return responder->respond(not_ready(reloaded.failure()));
    wire::ArrayWriter ids;
    for (const auto& instance : *reloaded) ids.string(instance->id());
    responder->respond({.body = ObjectWriter()
                                    .string("instanceId", reloaded->back()->id())
                                    .json("instanceIds", ids.finish())
                                    .string("pluginId", reloaded->back()->manifest().id)
                                    .string("status", "reloaded")
                                    .finish()});
  };
  call.host.reload(id.string(), on_reloaded);
}

void tools(const Call& call) {
  const auto catalogue = call.instance->tools();
  if (!catalogue) return call.fail(catalogue.failure());
  call.reply(ObjectWriter().json("tools", *catalogue).finish());
}

void call_tool(const Call& call) {
  const auto [tool, arguments, credentials] = call.body.pick("tool", "arguments", "credentials");
  if (!call.expect("tool", tool, JsonKind::string)) return;
  call.instance->call_tool({.tool = tool.string(),
                            .arguments = std::string(arguments.has_value() ? arguments.raw() : "{}"),
                            .credentials = std::string(credentials.has_value() ? credentials.raw() : ""),
                            .handle = call.handle_for(Metrics::Kind::call),
                            .has_scanned_arguments = call.body.has_scanned_arguments},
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
  const Metrics::Kind kind = kind_of_call(*call.instance, name, text);
  call.instance->call_method(name, text, call.handle_for(kind), call.pass_reply_on(kind));
}

void events(const Call& call) {
  const auto position = call.resumed_position();
  if (!position) return call.fail(position.failure());
  const StreamFormat format = stream_format_for(call.request);
  std::shared_ptr<runtime::EventStream> stream;
  // HEAD gets none, since a subscriber would use up the events that nobody has heard.
  if (call.request.method != "HEAD") {
    const bool is_resumable = format == StreamFormat::server_sent_events || position->has_value();
    stream = is_resumable ? call.instance->events_from(*position) : call.instance->events();
  }
  call.responder->respond(stream_response(std::move(stream), format));
}

void logs(const Call& call) {
  wire::ArrayWriter lines;
  for (const std::string& line : call.instance->logs()) lines.string(line);
  call.reply(ObjectWriter().json("lines", lines.finish()).finish());
}

void stop(const Call& call) {
  call.instance->stop([responder = call.responder] { responder->respond({.body = R"({"status":"stopped"})"}); });
}

}  // namespace plugboard::http::routes
