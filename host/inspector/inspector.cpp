#include "plugboard/inspector/inspector.hpp"

#include <charconv>

#include <fmt/core.h>

#include "plugboard/http/api.hpp"
#include "plugboard/http/call.hpp"
#include "plugboard/http/server.hpp"
#include "plugboard/inspector/calls.hpp"
#include "plugboard/inspector/check_command.hpp"
#include "plugboard/inspector/feed.hpp"
#include "plugboard/inspector/page.hpp"
#include "plugboard/process/random_id.hpp"

namespace plugboard::inspector {
namespace {

using http::Request;
using Responder = std::shared_ptr<http::Responder>;

void refuse(const Responder& responder, FailureKind kind, std::string_view code, std::string message) {
  responder->respond(http::error_response(refusal(kind, code, std::move(message))));
}

void refuse_as_busy(const Responder& responder) {
  refuse(responder, FailureKind::wrong_state, failure_codes::kBusy,
         "the plugin is being stopped or checked; wait until that has ended");
}

CheckChoices read_check_choices(wire::JsonView body) {
  CheckChoices choices{.exercise = body["exercise"].is_true()};
  for (const auto& [name, value] : body["credentials"].members())
    choices.credentials.emplace(name.string(), value.string());
  return choices;
}

}  // namespace

class Inspector::Parts : public std::enable_shared_from_this<Parts> {
 public:
  Parts(EventLoop& loop, Options options)
      : options_(std::move(options)),
        feed_(loop),
        check_(std::make_shared<CheckRun>(loop, announce_)),
        host_(loop, watched_host_options()) {}

  Result<std::string> open() {
    if (const auto manifest = read_manifest(); !manifest && manifest.failure().kind == FailureKind::not_found)
      return manifest.failure();
    const std::string secret = process::random_id();
    auto server = http::Server::start(host_.loop(), {.port = options_.port, .path_secret = secret});
    if (!server) return server.failure();
    server_ = std::move(*server);
    add_routes('/' + secret);
    plugin_->restart();
    return fmt::format("{}/{}/", server_->url(), secret);
  }

  void shut_down(std::function<void()> on_stopped) {
    server_ = nullptr;
    if (!check_->is_running()) return host_.shut_down(std::move(on_stopped));
    on_check_cancelled_ = std::move(on_stopped);
    check_->cancel();
  }

 private:
  runtime::HostOptions watched_host_options() {
    runtime::HostOptions watched = options_.host;
    // The chat reads its turns again after a reload, also those of an agent that has failed.
    watched.failed_instance_retention = from_seconds(kMaxSeconds);
    watched.on_traffic = [this](const std::string& /*instance_id*/, rpc::Traffic entry) {
      traffic_.add(std::move(entry));
    };
    watched.on_unfinished_output = [this](rpc::Side side, const std::string& start) {
      traffic_.note_unfinished(side, start);
    };
    watched.log = [this](const runtime::LogEntry& entry) {
      if (entry.event == runtime::kWaitingEvent) plugin_->note_waiting(entry.message);
      if (entry.event == "warning") traffic_.note("Warning: " + entry.message);
    };
    return watched;
  }

  Result<dialects::Manifest> read_manifest() { return options_.read_manifest(host_); }

  void add_routes(const std::string& prefix) {
    http::Router& router = server_->router();
    const auto add = [&](const char* method, const char* path,
                         void (Parts::*handle)(const Request&, const Responder&)) {
      router.add(method, prefix + path, std::bind_front(handle, this));
    };
    add("GET", "/feed", &Parts::serve_feed);
    add("POST", "/restart", &Parts::restart);
    add("POST", "/call", &Parts::call);
    add("GET", "/transcript", &Parts::serve_transcript);
    add("POST", "/check", &Parts::start_check);
    add("POST", "/check/cancel", &Parts::cancel_check);
    add("GET", "/report", &Parts::serve_report);
    mount_page(router, prefix);
    add_chat_routes(prefix);
  }

  // They are those of the REST API. Its others could start any plugin that is installed.
  void add_chat_routes(const std::string& prefix) {
    const std::pair<const char*, const char*> wanted[] = {
        {"POST", "forward"}, {"POST", "authenticate"},  {"POST", "prompt"},     {"POST", "cancel"},
        {"GET", "turns"},    {"GET", "turns/{turnId}"}, {"GET", "permissions"}, {"POST", "permission"}};
    http::mount_api(rest_api_, host_, prefix);
    for (const auto& [method, path] : wanted) {
      server_->router().add(method, fmt::format("{}/api/plugins/{{id}}/{}", prefix, path),
                            std::bind_front(&http::Router::handle, &rest_api_));
    }
  }

  void serve_feed(const Request& /*request*/, const Responder& responder) {
    responder->respond(feed_.open({*plugin_, *check_, traffic_}));
  }

  void restart(const Request& /*request*/, const Responder& responder) {
    if (plugin_->is_busy()) return refuse_as_busy(responder);
    plugin_->restart();
    responder->respond({.body = "{}"});
  }

  void call(const Request& request, const Responder& responder) {
    const auto body = http::read_body(request.body);
    if (!body) return responder->respond(http::error_response(body.failure()));
    if (!plugin_->instance())
      return refuse(responder, FailureKind::wrong_state, failure_codes::kUnavailable, "the plugin is not running");
    responder->respond(make_call(host_.loop(), plugin_->instance(), body->whole(), traffic_.next_row()));
  }

  void serve_transcript(const Request& request, const Responder& responder) {
    std::uint64_t row = traffic_.next_row();
    const std::string given = request.query("row").value_or(std::to_string(row));
    if (std::from_chars(given.data(), given.data() + given.size(), row).ec != std::errc())
      return responder->respond(http::error_response(invalid_request("row must be a whole number from 0")));
    auto transcript = traffic_.transcripts().text_at(row);
    if (!transcript) return refuse(responder, FailureKind::not_found, "no_traffic", "there has been no traffic");
    responder->respond({.body = std::move(*transcript),
                        .content_type = "application/x-ndjson",
                        .headers = {{"Content-Disposition", "attachment; filename=transcript.jsonl"}}});
  }

  void start_check(const Request& request, const Responder& responder) {
    const auto body = http::read_body(request.body);
    if (!body) return responder->respond(http::error_response(body.failure()));
    if (plugin_->is_busy()) return refuse_as_busy(responder);
    const process::Command command =
        check_command(options_.host, read_manifest(), options_.name, read_check_choices(body->whole()));
    plugin_->pause(while_alive(weak_from_this(), [command](Parts& self) {
      if (!self.host_.is_shutting_down())
        self.check_->start(command, while_alive(self.weak_from_this(), &Parts::after_check));
    }));
    responder->respond({.body = "{}"});
  }

  void after_check() {
    if (on_check_cancelled_) return host_.shut_down(std::exchange(on_check_cancelled_, nullptr));
    plugin_->restart();
  }

  void cancel_check(const Request& /*request*/, const Responder& responder) {
    check_->cancel();
    responder->respond({.body = "{}"});
  }

  void serve_report(const Request& /*request*/, const Responder& responder) {
    const std::string_view report = check_->report();
    if (report.empty()) return refuse(responder, FailureKind::not_found, "no_report", "no check has given a report");
    responder->respond(report_response(std::string(report)));
  }

  Options options_;
  Feed feed_;
  std::function<void()> announce_ = [this] { feed_.announce_change(); };
  TrafficLog traffic_{announce_};
  std::shared_ptr<CheckRun> check_;
  runtime::Host host_;
  std::shared_ptr<InspectedPlugin> plugin_ =
      std::make_shared<InspectedPlugin>(host_, traffic_, options_.name, [this] { return read_manifest(); }, announce_);
  http::Router rest_api_;
  std::unique_ptr<http::Server> server_;
  std::function<void()> on_check_cancelled_;  // Set by a shutdown.
};

Inspector::Inspector(EventLoop& loop, Options options) : parts_(std::make_shared<Parts>(loop, std::move(options))) {}

Inspector::~Inspector() = default;

Result<std::string> Inspector::open() { return parts_->open(); }

void Inspector::shut_down(std::function<void()> on_stopped) { parts_->shut_down(std::move(on_stopped)); }

}  // namespace plugboard::inspector
