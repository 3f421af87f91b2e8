#include "plugboard/http/call.hpp"

#include <charconv>

#include <fmt/core.h>

#include "plugboard/dialects/dialect.hpp"
#include "plugboard/http/side_work.hpp"
#include "plugboard/rpc/memory_failures.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::http {
namespace {

// Above every dialect's own limit, so that the error for deep params can name that.
constexpr int kMaxBodyDepth = 256;

Response no_memory_for_reply() {
  return error_response(rpc::allocation_failed_for("the reply").with(Outcome::outcome_unknown));
}

Response response_to(const Result<Reply>& reply, const std::string& instance_id) {
  try {
    if (!reply) return error_response(reply.failure());
    return {.body = wire::ObjectWriter()
                        .string("instanceId", instance_id)
                        .string("requestId", reply->request_id)
                        .json("result", reply->result)
                        .finish()};
  } catch (const std::bad_alloc&) {
    return no_memory_for_reply();
  }
}

void respond_with_large_reply(EventLoop& loop, const std::shared_ptr<Responder>& responder, Reply reply,
                              const std::string& instance_id) {
  process::Claim memory(process::MemoryBudget::of(loop));
  // With no room it must not wait, and the session says so to the client.
  if (!memory.try_set(reply.result.size())) return responder->respond(response_to(std::move(reply), instance_id));
  run_on_side_thread(
      loop, std::move(memory),
      [kept = Result<Reply>(std::move(reply)), instance_id] { return response_to(kept, instance_id); },
      [responder](Response response) { responder->respond(std::move(response)); },
      [responder](const std::exception_ptr& /*no_memory*/) { responder->respond(no_memory_for_reply()); });
}

}  // namespace

Result<Body> read_body(std::string_view text) {
  text = wire::without_byte_order_mark(text);
  if (!wire::JsonView(text).present()) text = "{}";
  // The stricter scan comes first, so that nearly every tool's arguments are spared one of their own.
  auto finding = wire::scan(text, {.unique_keys = true});
  const bool passes_as_arguments = !finding;
  if (finding) finding = wire::scan(text, {.max_depth = kMaxBodyDepth});
  const wire::JsonView body(text);
  if (!finding && body.is_object()) return Body{wire::JsonMembers(body), passes_as_arguments};
  return refusal(FailureKind::bad_request, "invalid_body",
                 finding ? "the body cannot be read: " + rpc::describe(*finding)
                         : fmt::format("the body must be a JSON object, but is {}", describe(body.kind())));
}

bool ends_with_its_client(const runtime::Instance& instance, Metrics::Kind kind) {
  return kind == Metrics::Kind::turn || instance.manifest().dialect->tells_of_cancel;
}

Metrics::Kind kind_of_call(const runtime::Instance& instance, std::string_view method, std::string_view params) {
  return instance.opens_turn(method, params) ? Metrics::Kind::turn : Metrics::Kind::call;
}

bool Call::expect(std::string_view name, wire::JsonView value, wire::JsonKind kind) const {
  if (value.kind() == kind) return true;
  fail(invalid_request(must_be(name, describe(kind), value)));
  return false;
}

Result<std::optional<std::uint64_t>> Call::resumed_position() const {
  // The header comes first, since EventSource reconnects with the URL that it began with.
  const std::string_view header = request.header("Last-Event-ID").value_or("");
  const std::optional<std::string> text = header.empty() ? request.query("after") : std::string(header);
  if (!text) return std::optional<std::uint64_t>();
  std::uint64_t position = 0;
  const char* const end = text->data() + text->size();
  const auto [stop, error] = std::from_chars(text->data(), end, position);
  if (error == std::errc() && stop == end) return std::optional(position);
  return invalid_request(fmt::format("{} must be a whole number from 0, but is {}",
                                     header.empty() ? "after" : "Last-Event-ID", wire::quote(*text)));
}

std::shared_ptr<CallHandle> Call::handle_for(Metrics::Kind kind) const {
  if (!ends_with_its_client(*instance, kind)) return nullptr;
  auto handle = std::make_shared<CallHandle>();
  responder->when_client_gone([handle] { handle->cancel(); });
  return handle;
}

ReplyHandler Call::pass_reply_on(Metrics::Kind kind) const {
  return [&loop = host.loop(), responder = responder, instance = instance,
          meter = metrics.begin(instance->manifest().id, kind)](Result<Reply>&& reply) {
    meter->end(reply);
    const bool is_large = reply && reply->result.size() >= process::kLargeMessageBytes;
    if (is_large) return respond_with_large_reply(loop, responder, std::move(*reply), instance->id());
    responder->respond(response_to(reply, instance->id()));
  };
}

}  // namespace plugboard::http
