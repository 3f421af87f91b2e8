#include "plugboard/sdk/ora_ipc_server.hpp"

#include <fmt/core.h>

#include "plugboard/dialects/ora_ipc/lifecycle.hpp"
#include "plugboard/dialects/ora_ipc/protocol.hpp"

namespace plugboard::sdk {
namespace {

namespace ora_ipc = dialects::ora_ipc;
namespace codes = wire::error_codes;

// At the end of stdin, for the requests that came before it; and at the exit, for the host to take the last output.
constexpr auto kLastWork = std::chrono::seconds(1);

}  // namespace

OraIpcServer::OraIpcServer(EventLoop& loop, Cleanup cleanup)
    : loop_(loop),
      cleanup_(std::move(cleanup)),
      host_(loop, ora_ipc::plugin_protocol(),
            {.on_request = [this](const wire::Envelope& request) { on_request(request); },
             .on_notification =
                 [this](const wire::Envelope& sent) { told_to_exit_ |= sent.method.equals(ora_ipc::kExit); }},
            [this](const std::optional<Failure>& why) { on_host_gone(why); }) {}

int OraIpcServer::run() {
  const process::StopSignals signals(loop_, [this](int /*signal*/) { told_to_exit_ = true; });
  process::run_until(loop_, [this] { return told_to_exit_ || input_ended_; });
  process::run_until(loop_, [this] { return told_to_exit_ || unanswered_ == 0; }, kLastWork);
  clean_up([] {});
  process::run_until(loop_, [this] { return !cleaning_up_; });
  process::run_until(loop_, [this] { return unanswered_ == 0 && host_.backlog() == 0; }, kLastWork);
  return exit_status_;
}

void OraIpcServer::on_host_gone(const std::optional<Failure>& why) {
  input_ended_ = true;
  if (!why) return;
  fmt::print(stderr, "{}\n", why->message);
  told_to_exit_ = true;
  exit_status_ = 1;
}

void OraIpcServer::clean_up(std::function<void()> done) {
  phase_ = Phase::deactivated;
  if (!cleanup_) return done();
  cleaning_up_ = true;
  std::exchange(cleanup_, nullptr)([this, done = std::move(done)] {
    cleaning_up_ = false;
    done();
  });
}

void OraIpcServer::on_request(const wire::Envelope& request) {
  ++unanswered_;
  const std::string method = request.method.string();
  if (method == ora_ipc::kInitialize || method == ora_ipc::kActivate || method == ora_ipc::kDeactivate) {
    return on_lifecycle_request(method, request);
  }
  if (phase_ != Phase::running) {
    return refuse(request, codes::kInternalError,
                  phase_ == Phase::deactivated ? "the plugin has been deactivated" : "the plugin is not activated yet");
  }
  const auto handler = handlers_.find(method);
  if (handler == handlers_.end()) return respond_error(request.id.raw(), wire::method_not_found(method));
  handler->second(std::string(request.id.raw()), request.params);
}

void OraIpcServer::on_lifecycle_request(const std::string& method, const wire::Envelope& request) {
  if (method == ora_ipc::kInitialize && phase_ == Phase::created) {
    if (request.params["wireVersion"].integer() != ora_ipc::kWireVersion) {
      return refuse(request, codes::kInvalidParams, "this plugin speaks only wireVersion 1");
    }
    phase_ = Phase::initialized;
    respond(request.id.raw(), ora_ipc::initialize_result(request.params));
  } else if (method == ora_ipc::kActivate && phase_ == Phase::initialized) {
    phase_ = Phase::running;
    respond(request.id.raw(), ora_ipc::kActivateResult);
  } else if (method == ora_ipc::kDeactivate && phase_ != Phase::created) {
    clean_up([this, id = std::string(request.id.raw())] { respond(id, "null"); });
  } else {
    refuse(request, codes::kInvalidRequest, method + " is out of order");
  }
}

void OraIpcServer::refuse(const wire::Envelope& request, int code, std::string_view message) {
  respond_error(request.id.raw(), wire::error_object(code, message));
}

void OraIpcServer::respond(std::string_view id, std::string_view result) {
  --unanswered_;
  host_.connection().respond(id, result);
}

void OraIpcServer::respond_error(std::string_view id, std::string_view error) {
  --unanswered_;
  host_.connection().respond_error(id, error);
}

}  // namespace plugboard::sdk
