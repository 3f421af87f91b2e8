#include "plugboard/dialects/mcp/subscription.hpp"

#include "plugboard/wire/json_writer.hpp"

namespace plugboard::dialects::mcp {

Subscription::Subscription(std::shared_ptr<Requests> requests, Owner owner)
    : requests_(std::move(requests)), owner_(std::move(owner)), timer_(requests_->connection().loop()) {}

void Subscription::open() {
  const Agreement& agreement = requests_->agreement();
  wire::ObjectWriter wanted;
  for (const std::string feature : {"tools", "prompts", "resources"}) {
    if (agreement.offers(feature)["listChanged"].is_true()) wanted.boolean(feature + "ListChanged", true);
  }
  const std::string filter = wanted.finish();
  if (!agreement.is_modern() || filter == "{}") return;
  id_ = requests_->send(kListen, wire::ObjectWriter().json("notifications", filter).finish(), {.is_control = true},
                        while_alive(weak_from_this(), &Subscription::on_ended));
}

void Subscription::close() {
  is_closed_ = true;
  timer_.cancel();
  if (!id_) return;
  rpc::Connection& connection = requests_->connection();
  connection.notify(kCancelled, cancel_params(connection.protocol().id_json(*id_), "the host is stopping"));
  connection.abandon(*id_, {});
}

bool Subscription::is_of_another(wire::JsonView params) const {
  const wire::JsonView tag = params["_meta"][meta::kSubscription];
  return tag.present() && requests_->connection().protocol().id_number(tag) != id_;
}

void Subscription::on_cancelled(wire::JsonView params) {
  rpc::Connection& connection = requests_->connection();
  if (id_ && connection.protocol().id_number(params["requestId"]) == id_) connection.abandon(*id_, {});
}

void Subscription::on_ended(const Result<Reply>& reply) {
  id_.reset();
  if (is_closed_ || requests_->connection().closed()) return;
  if (!reply && !reply.failure().rpc.empty())
    return owner_.on_warning(reply.failure().message + "; changes of its lists will go unnoticed");
  timer_.start(pause_, while_alive(weak_from_this(), [](Subscription& self) {
                 self.open();
                 self.owner_.on_renewed();
               }));
  pause_ = std::min<Duration>(2 * pause_, std::chrono::seconds(30));
}

}  // namespace plugboard::dialects::mcp
