#pragma once

#include <functional>
#include <string>

#include "plugboard/sdk/server.hpp"

namespace plugboard::sdk {

// The lifecycle of ora-ipc, around requests that may be answered later.
class OraIpcServer : public Server {
 public:
  OraIpcServer(EventLoop& loop, process::ProtocolStreams streams);

 protected:
  // `params` is valid only during the call.
  virtual void on_initialize(wire::JsonView /*params*/) {}
  // `done` takes an error object as JSON, or nothing for a success.
  virtual void activate(std::function<void(std::string_view error)> done) { done({}); }
  // Any other request, once the plugin is running.
  virtual void serve(const wire::Envelope& request) = 0;

 private:
  enum class Phase { created, initialized, activating, running, deactivated };

  void on_request(const wire::Envelope& request) final;
  void on_notification(const wire::Envelope& notification) final;
  void begin_activation(std::string id);

  Phase phase_ = Phase::created;
};

}  // namespace plugboard::sdk
