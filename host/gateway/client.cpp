#include "plugboard/gateway/client.hpp"

#include <fmt/format.h>

#include "plugboard/gateway/shapes.hpp"
#include "plugboard/process/side_thread.hpp"
#include "plugboard/rpc/memory_failures.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::gateway {
namespace {

// What an open request costs beside its own bytes.
constexpr std::size_t kRequestOverheadBytes = 2048;

// Gathers the responses to a batch, and sends them as one.
class BatchChannel final : public Channel {
 public:
  BatchChannel(std::shared_ptr<Channel> whole, std::size_t size, process::Claim memory)
      : whole_(std::move(whole)), left_(size), memory_(std::move(memory)) {}

  bool send(std::string message) override { return whole_->send(std::move(message)); }
  void end(std::string response, int /*error_code*/) override {
    if (!memory_.try_set(memory_.bytes() + response.size())) {
      response = wire::encode_error(
          wire::JsonView(response)["id"].raw_or("null"),
          wire::error_object(wire::error_codes::kInternalError, "there is no room for the response (max-memory)"));
    }
    if (!response.empty()) responses_.json(response);
    if (--left_ > 0) return;
    std::string all = responses_.finish();
    whole_->end(all == "[]" ? "" : std::move(all), 0);
  }

 private:
  std::shared_ptr<Channel> whole_;
  std::size_t left_;
  process::Claim memory_;
  wire::ArrayWriter responses_;
};

std::string invalid_params(std::string_view message) {
  return wire::error_object(wire::error_codes::kInvalidParams, message);
}

}  // namespace

std::optional<std::string> find_fault_in_modern_meta(const wire::JsonMembers& meta) {
  const auto [version, capabilities, level] =
      meta.pick(mcp::meta::kVersion, mcp::meta::kCapabilities, mcp::meta::kLogLevel);
  if (!version.is_string()) return invalid_params("in _meta, " + must_be(mcp::meta::kVersion, "a string", version));
  if (!version.equals(mcp::revisions::kModern)) return mcp::unsupported_version(version);
  if (!capabilities.is_object())
    return invalid_params("in _meta, " + must_be(mcp::meta::kCapabilities, "an object", capabilities));
  if (level.present() && !severity_of(level))
    return invalid_params("in _meta, " + must_be(mcp::meta::kLogLevel, "a log level", level));
  return std::nullopt;
}

std::string error_response(wire::JsonView id, std::string_view error, std::string_view revision) {
  if (id.is_string() || id.is_number()) return wire::encode_error(id.raw(), error);
  if (!revision.empty() && revision < mcp::revisions::kLastLegacy) return wire::encode_error("null", error);
  return wire::ObjectWriter().string("jsonrpc", "2.0").json("error", error).finish();
}

void Client::refuse(Channel& channel, wire::JsonView id, std::string_view error) const {
  const auto code = code_of_error(wire::JsonView(error));
  channel.end(error_response(id, error, session.revision), static_cast<int>(code));
}

Client::Client(ContextPtr context, Server serve) : context_(std::move(context)), serve_(std::move(serve)) {}

void Client::receive(const Message& message, const std::shared_ptr<Channel>& channel) {
  const auto self = shared_from_this();
  if (message.kind() == wire::MessageKind::request) return receive_request(message, channel);
  if (message.kind() == wire::MessageKind::response) questions_.take_answer(message);
  if (message.method.equals(mcp::kCancelled)) take_cancel(message.members()["requestId"].raw());
  channel->end_without_response();
}

bool Client::cancel(std::string_view id) {
  const auto found = open_.find(std::string(id));
  const RequestPtr request = found == open_.end() ? nullptr : found->second.lock();
  if (request) request->cancel();
  return request != nullptr;
}

// Over HTTP, a large request that came before its cancel may still be waiting to be read.
void Client::take_cancel(std::string_view id) {
  constexpr std::size_t kLongestKeptId = 256;
  constexpr std::size_t kMostWaiting = 4096;
  if (cancel(id) || id.size() > kLongestKeptId) return;
  process::Worker& side_thread = process::side_thread_of(context_->loop());
  if (side_thread.backlog() == 0 || side_thread.backlog() >= kMostWaiting) return;
  // An empty job, whose handler comes after those of all that is queued.
  side_thread.run(
      [] { return true; },
      while_alive(weak_from_this(), [kept = std::string(id)](Client& self, bool /*done*/) { self.cancel(kept); }));
}

void Client::receive_batch(wire::JsonView messages, const std::shared_ptr<Channel>& channel) {
  constexpr std::size_t kMaxBatchBytes = 4 * 1024 * 1024;
  if (session.revision != mcp::revisions::kWithBatches)
    return refuse(*channel, {}, invalid_message(fmt::format("only {} has batches", mcp::revisions::kWithBatches)));
  if (messages.raw().size() > kMaxBatchBytes)
    return refuse(*channel, {}, invalid_message(fmt::format("the limit of a batch is {} MiB", kMaxBatchBytes >> 20)));
  const std::vector<wire::JsonView> all = messages.elements();
  const std::size_t limit = context_->host_options.connection.max_calls;
  if (all.empty() || all.size() > limit)
    return refuse(*channel, {}, invalid_message(fmt::format("a batch must have 1 to {} messages (max-calls)", limit)));
  const auto batch =
      std::make_shared<BatchChannel>(channel, all.size(), process::Claim(process::MemoryBudget::of(context_->loop())));
  for (const wire::JsonView each : all) {
    if (const Message message = read_message(each.raw()); message.fault) {
      refuse(*batch, message.id, *message.fault);
    } else {
      receive(message, batch);
    }
  }
}

void Client::receive_request(const Message& message, const std::shared_ptr<Channel>& channel) {
  if (const auto error = find_fault(message)) return refuse(*channel, message.id, *error);
  const auto budget = process::MemoryBudget::of(context_->loop());
  process::Claim memory(budget);
  if (!memory.try_set(message.whole.raw().size() + message.members().table_bytes() + message.meta().table_bytes() +
                      kRequestOverheadBytes)) {
    const std::string why = rpc::no_room_for("the request", *budget).message;
    return refuse(*channel, message.id, wire::error_object(wire::error_codes::kInternalError, why));
  }
  const std::string_view revision = message.names_its_revision() ? mcp::revisions::kModern : session.revision;
  const auto request = std::make_shared<Request>(shared_from_this(), message, revision, channel, std::move(memory));
  open_.emplace(request->id(), request);
  if (!context_->sole_client.expired()) note_offer(*request);
  serve_(request);
}

std::optional<std::string> Client::find_fault(const Message& request) const {
  if (request.id.is_null()) return invalid_message(R"(a request's "id" must not be null)");
  if (open_.contains(std::string(request.id.raw())))
    return invalid_message(fmt::format("the id {} is that of an open request", describe(request.id)));
  if (request.params.has_value() && !request.params.is_object())
    return invalid_params(must_be("params", "an object", request.params));
  if (const std::size_t limit = context_->host_options.connection.max_calls; open_.size() >= limit) {
    return wire::error_object(wire::error_codes::kInternalError,
                              fmt::format("the limit of one client's open requests (max-calls) is {}", limit));
  }
  if (request.names_its_revision()) return find_fault_in_modern_meta(request.meta());
  const bool needs_session = !request.method.equals(mcp::kInitialize) && !request.method.equals(mcp::kPing);
  if (request.method.equals(mcp::kDiscover) || (needs_session && session.revision.empty()))
    return invalid_params("a request needs initialize before it, or the protocol's version in its _meta");
  return std::nullopt;
}

// A modern client can be asked only during a call, while servers ask for roots as soon as they start.
// No server is told that the roots have changed.
void Client::note_offer(const Request& request) {
  const std::string all = capabilities_for_questions(request.capabilities());
  const bool has_roots = !request.is_modern() && wire::JsonView(all)["roots"].present();
  offer_ = members_but(wire::JsonView(all), {"roots"}).json("roots", has_roots ? "{}" : "").finish();
}

void Client::leave() {
  const auto self = shared_from_this();
  for (const auto& [id, open] : std::exchange(open_, {})) {
    if (const RequestPtr request = open.lock()) request->cancel();
  }
  questions_.give_up();
  session.listener.reset();
  if (standing_channel) std::exchange(standing_channel, nullptr)->end_without_response();
}

}  // namespace plugboard::gateway
