#include "plugboard/http/call.hpp"

#include "plugboard/dialects/dialect.hpp"
#include "plugboard/rpc/memory_failures.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::http {
namespace {

Response response_to(const Result<Reply>& reply, const std::string& instance_id) {
  try {
    if (!reply) return error_response(reply.failure());
    return {.body = wire::ObjectWriter()
                        .string("instanceId", instance_id)
                        .string("requestId", reply->request_id)
                        .json("result", reply->result)
                        .finish()};
  } catch (const std::bad_alloc&) {
    return error_response(rpc::allocation_failed_for("the reply").with(Outcome::outcome_unknown));
  }
}

}  // namespace

bool Call::expect(std::string_view name, wire::JsonView value, wire::JsonKind kind) const {
  if (value.kind() == kind) return true;
  fail(invalid_request(must_be(name, describe(kind), value)));
  return false;
}

std::shared_ptr<CallHandle> Call::handle_for(Metrics::Kind kind) const {
  if (kind != Metrics::Kind::turn && !instance->manifest().dialect->tells_of_cancel) return nullptr;
  auto handle = std::make_shared<CallHandle>();
  responder->when_client_gone([handle] { handle->cancel(); });
  return handle;
}

ReplyHandler Call::pass_reply_on(Metrics::Kind kind) const {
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

}  // namespace plugboard::http
