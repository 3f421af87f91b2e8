#pragma once

#include <memory>

#include "plugboard/dialects/driver.hpp"
#include "plugboard/dialects/executa/catalogue.hpp"
#include "plugboard/dialects/executa/dialect.hpp"
#include "plugboard/process/worker.hpp"

namespace plugboard::dialects::executa {

// What an Executa plugin's calls need, whether one process serves them all or each has its own.
class ToolDriver : public Driver, private Tools {
 public:
  explicit ToolDriver(DriverContext given);

  [[nodiscard]] bool is_lifecycle_method(std::string_view method) const override;
  void call_method(std::string_view method, std::string_view params, const std::shared_ptr<CallHandle>& handle,
                   ReplyHandler on_reply) override;
  Tools* tools() override { return this; }
  [[nodiscard]] std::size_t calls_in_flight() const override { return Driver::calls_in_flight() + files_.backlog(); }

 protected:
  virtual void send(std::string_view method, std::string_view params, rpc::Deadline deadline,
                    ReplyHandler on_reply) = 0;
  // The options have a deadline. By default their handle is not used.
  virtual void send_with(const rpc::CallOptions& options, std::string_view method, std::string_view params,
                         ReplyHandler on_reply) {
    send(method, params, *options.deadline, std::move(on_reply));
  }

  [[nodiscard]] rpc::Protocol protocol() const override;
  rpc::Connection::Handlers handlers() override;
  // Asks for the manifest, and keeps its tools.
  void describe(DoneHandler done);
  [[nodiscard]] const Settings& settings() const { return settings_; }

 private:
  [[nodiscard]] const std::string& catalogue() const override { return catalogue_.json; }
  [[nodiscard]] std::optional<Failure> check(const ToolCall& request) const override {
    return check_call_shape(request);
  }
  void call(const ToolCall& request, ReplyHandler on_reply) override;
  [[nodiscard]] bool reports_failure(wire::JsonView result) const override { return !result["success"].is_true(); }
  [[nodiscard]] ToolResult read_result(wire::JsonView result) const override;
  [[nodiscard]] std::optional<std::vector<std::string>> credential_names() const override {
    return catalogue_.credentials;
  }

  [[nodiscard]] rpc::Deadline deadline_of(const std::string& tool) const;
  void send_invoke(std::string_view params, const rpc::CallOptions& options, ReplyHandler on_reply);
  std::string call_context(const ToolCall& request, rpc::Deadline deadline);
  void on_notification(const wire::Envelope& notification);
  void collect_file(const wire::Envelope& pointer, const std::string& method, ReplyHandler on_reply);

  Settings settings_;
  Catalogue catalogue_;
  process::Worker files_;
  std::map<std::string, std::shared_ptr<CallHandle>> handles_;  // Of the open calls that have one, by invoke_id.
  std::uint64_t invokes_ = 0;
};

std::shared_ptr<Driver> make_one_shot_driver(DriverContext context);

}  // namespace plugboard::dialects::executa
