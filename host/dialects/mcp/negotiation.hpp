#pragma once

#include <memory>
#include <optional>
#include <string>

#include "plugboard/dialects/mcp/protocol.hpp"
#include "plugboard/rpc/connection.hpp"

namespace plugboard::dialects::mcp {

// What a server and the host have agreed on.
struct Agreement {
  std::string revision;
  std::string server_capabilities;  // JSON.

  [[nodiscard]] bool is_modern() const { return revision == revisions::kModern; }
  [[nodiscard]] wire::JsonView offers(std::string_view feature) const {
    return wire::JsonView(server_capabilities)[feature];
  }
};

// Finds the era of one process of a server, and opens it in the newest revision that both speak.
class Negotiation : public std::enable_shared_from_this<Negotiation> {
 public:
  struct Options {
    std::string client_capabilities;  // JSON.
    std::string revision;             // Empty to probe.
    Duration probe_timeout;
    rpc::Deadline deadline;  // For each step.
  };
  using Handler = std::function<void(Result<Agreement>)>;

  Negotiation(std::shared_ptr<rpc::Connection> connection, Options options, Handler on_done);
  void start();
  // After a failure: whether the probe may be to blame, so that a process which gets none might open.
  [[nodiscard]] bool suspects_probe() const { return has_probed_ && !is_modern_server_; }

 private:
  void probe();
  void on_probe_answered(const Result<Reply>& reply);
  void act_on_probe();
  void initialize(std::string_view revision);
  void on_initialize_refused(const Failure& why);
  void accept_handshake(wire::JsonView result);
  void finish(Result<Agreement> outcome);
  [[nodiscard]] Failure failed(std::string_view code, std::string_view problem) const;
  [[nodiscard]] Failure no_common_revision(wire::JsonView theirs) const;

  std::shared_ptr<rpc::Connection> connection_;
  Options options_;
  Handler on_done_;
  process::Timer silence_;
  std::optional<rpc::Connection::CallId> open_probe_;
  std::optional<Result<Reply>> probe_answer_;
  std::optional<Failure> initialize_refusal_;
  std::string_view offered_;  // By the last initialize.
  bool has_probed_ = false;
  bool is_modern_server_ = false;
};

}  // namespace plugboard::dialects::mcp
