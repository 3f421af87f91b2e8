#include "plugboard/dialects/acp/dialect.hpp"

#include "plugboard/dialects/acp/client.hpp"
#include "plugboard/dialects/acp/protocol.hpp"

namespace plugboard::dialects::acp {
namespace {

using namespace std::chrono_literals;

class AcpDriver final : public Driver {
 public:
  using Driver::Driver;

  [[nodiscard]] bool is_lifecycle_method(std::string_view method) const override { return method == kInitialize; }
  std::shared_ptr<Agent> agent() override { return client_; }

  [[nodiscard]] bool opens_turn(std::string_view method, std::string_view /*params*/) const override {
    return is_turn_method(method);
  }

  void call_method(std::string_view method, std::string_view params, const std::shared_ptr<CallHandle>& handle,
                   ReplyHandler on_reply) override {
    if (!opens_turn(method, params) && method != kCancel && method != kAuthenticate) {
      return Driver::call_method(method, params, handle, client_->observe(method, params, std::move(on_reply)));
    }
    const auto unwrap = [on_reply = std::move(on_reply)](Result<Reply> reply) {
      if (reply) reply->result = std::string(wire::JsonView(reply->result)["response"].raw());
      on_reply(std::move(reply));
    };
    client_->submit({"", std::string(method), std::string(params)},
                    {.on_reply = unwrap, .handle = handle, .publishes_events = true, .keeps_notifications = true});
  }

 private:
  rpc::Connection::Handlers handlers() override { return client_->handlers(); }

  void shake_hands(DoneHandler done) override {
    client_->offer(context().manifest->settings_as<Offer>(), {context().process.guardian, context().command});
    client_->attach(shared_connection());
    client_->initialize(context().start_deadline, std::move(done));
  }

  std::shared_ptr<Client> client_ =
      std::make_shared<Client>(context().loop, context().call_deadline, context().on_notification);
};

void read_offer_into(const Config& table, Manifest& manifest) { manifest.settings = read_offer(table); }

bool recognises(const Opening& opening) { return opening.first_line["params"]["protocolVersion"].is_number(); }

}  // namespace

const Dialect& dialect() {
  static const Dialect acp{.name = "acp",
                           .protocol = protocol(),
                           .default_kind = "agent",
                           .timeouts = {.start = 30s, .call = 30s, .stop = 1500ms},
                           .make_driver = make_driver<AcpDriver>,
                           .read_settings = read_offer_into,
                           .agent_place = Dialect::AgentPlace::on_stdio,
                           .recognises = recognises,
                           .needs_storage_at_start = false};
  return acp;
}

}  // namespace plugboard::dialects::acp
