#include "plugboard/sdk/ora_ipc_server.hpp"

#include "plugboard/dialects/ora_ipc/lifecycle.hpp"
#include "plugboard/dialects/ora_ipc/protocol.hpp"

namespace plugboard::sdk {

namespace ora_ipc = dialects::ora_ipc;
namespace codes = wire::error_codes;

OraIpcServer::OraIpcServer(EventLoop& loop, process::ProtocolStreams streams)
    : Server(loop, std::move(streams), ora_ipc::plugin_protocol()) {}

void OraIpcServer::on_notification(const wire::Envelope& notification) {
  if (notification.method.equals(ora_ipc::kExit)) exit_now();
}

void OraIpcServer::on_request(const wire::Envelope& request) {
  const std::string method = request.method.string();
  if (method == ora_ipc::kInitialize && phase_ == Phase::created) {
    if (request.params["wireVersion"].integer() != ora_ipc::kWireVersion)
      return refuse(request, codes::kInvalidParams, "this plugin speaks only wireVersion 1");
    phase_ = Phase::initialized;
    on_initialize(request.params);
    respond(request.id.raw(), ora_ipc::initialize_result(request.params));
  } else if (method == ora_ipc::kActivate && phase_ == Phase::initialized) {
    begin_activation(std::string(request.id.raw()));
  } else if (method == ora_ipc::kDeactivate && phase_ != Phase::created) {
    phase_ = Phase::deactivated;
    clean_up([this, id = std::string(request.id.raw())] { respond(id, "null"); });
  } else if (method == ora_ipc::kInitialize || method == ora_ipc::kActivate || method == ora_ipc::kDeactivate) {
    refuse(request, codes::kInvalidRequest, method + " is out of order");
  } else if (phase_ == Phase::running) {
    serve(request);
  } else {
    refuse(request, codes::kInternalError,
           phase_ == Phase::deactivated ? "the plugin has been deactivated" : "the plugin is not activated yet");
  }
}

void OraIpcServer::begin_activation(std::string id) {
  phase_ = Phase::activating;
  activate([this, id = std::move(id)](std::string_view error) {
    if (phase_ == Phase::activating) phase_ = error.empty() ? Phase::running : Phase::initialized;
    if (error.empty()) return respond(id, ora_ipc::kActivateResult);
    respond_error(id, error);
  });
}

}  // namespace plugboard::sdk
