#include "plugboard/conformance/rules/mcp_client/audit.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace plugboard::conformance::mcp_client {
namespace {

using Connection = McpClientProbe::Connection;
using Messages = std::vector<const Message*>;
using wire::JsonView;

const Message* last_of(const Messages& messages, const std::function<bool(const Message&)>& is_wanted) {
  const auto found =
      std::find_if(messages.rbegin(), messages.rend(), [&](const Message* each) { return is_wanted(*each); });
  return found == messages.rend() ? nullptr : *found;
}

bool has_any(const Messages& messages, const std::function<bool(const Message&)>& is_wanted) {
  return last_of(messages, is_wanted) != nullptr;
}

const Message* last_with_method(const Messages& messages, std::string_view method) {
  return last_of(messages, [&](const Message& each) { return each.method.equals(method); });
}

const Message* request_with_id(const Messages& messages, JsonView id) {
  return last_of(messages, [&](const Message& each) {
    return each.method.present() && each.id.present() && same_value(each.id, id);
  });
}

bool is_answered(const Message& request, const Messages& answers) {
  return has_any(answers, [&](const Message& each) {
    return !each.method.present() && each.number > request.number && same_value(each.id, request.id);
  });
}

// It has a key of the modern "_meta", though perhaps not all.
bool means_to_be_modern(const Message& message) {
  const auto keys =
      message.params["_meta"].pick(spec::meta::kVersion, spec::meta::kCapabilities, spec::meta::kClientInfo);
  return message.method.equals(spec::kDiscover) || std::ranges::any_of(keys, &JsonView::present);
}

class MessageAudit {
 public:
  MessageAudit(McpClientProbe& client, const Connection& connection, const Message& message)
      : client_(client), connection_(connection), message_(message), method_(message.method.string()) {}

  void run() const {
    if (!message_.method.present()) return audit_response();
    check_shape(method_ + " params", message_.params.present() ? message_.params : JsonView("{}"));
    if (method_ == spec::kCancelled) return audit_cancel();
    if (message_.kind() == wire::MessageKind::notification) return;
    audit_id_and_token();
    const bool has_handshake = last_with_method(connection_.from_client, spec::kInitialize) != nullptr;
    const bool was_modern =
        has_any(connection_.from_client, means_to_be_modern) && !has_handshake && has_had_modern_result();
    if (method_ == spec::kInitialize) return client_.saw(occasions::kHandshake);
    if (!has_handshake && (means_to_be_modern(message_) || was_modern)) return audit_modern_request();
    if (method_ != spec::kPing) audit_legacy_request();
  }

 private:
  void observe(std::string_view code, std::string problem, JsonView part) const {
    client_.observe({code, std::move(problem)}, message_, part);
  }

  void check_shape(const std::string& shape, JsonView value) const {
    mcp::Audited{client_, message_, spec::revisions::kLastLegacy}.check_shape(shape, value, findings::kShape);
  }

  [[nodiscard]] bool has_had_modern_result() const {
    return has_any(connection_.from_server, [](const Message& each) { return each.result["resultType"].present(); });
  }

  [[nodiscard]] bool is_cancelled(const Message& request) const {
    return has_any(connection_.from_client,
                   [&](const Message& each) { return same_value(each.params["requestId"], request.id); });
  }

  void audit_response() const {
    if (message_.id.is_null() && message_.error.present() && client_.is_provoked()) return;
    const Message* const request = request_with_id(connection_.from_server, message_.id);
    if (!request || is_answered(*request, connection_.from_client)) {
      return observe(findings::kUnasked,
                     fmt::format("it sent a response with the id {}, which no open request has", describe(message_.id)),
                     message_.id);
    }
    if (message_.result.present()) check_shape(request->method.string() + " result", message_.result);
  }

  void audit_id_and_token() const {
    const Message* const earlier = request_with_id(connection_.from_client, message_.id);
    // The probe is no part of the legacy session that may follow it.
    const bool is_free = !earlier || (means_to_be_modern(*earlier) && is_answered(*earlier, connection_.from_server));
    if (!is_free)
      observe(findings::kIdReused, fmt::format("two of its requests have the id {}", describe(message_.id)),
              message_.id);

    const JsonView token = message_.params["_meta"][spec::meta::kProgressToken];
    if (!token.present()) return;
    client_.saw(occasions::kToken);
    const auto has_live_token = [&](const Message& each) {
      return same_value(each.params["_meta"][spec::meta::kProgressToken], token) &&
             !is_answered(each, connection_.from_server) && !is_cancelled(each);
    };
    if (has_any(connection_.from_client, has_live_token))
      observe(findings::kTokenReused, fmt::format("two open requests have the progress token {}", describe(token)),
              token);
  }

  void audit_cancel() const {
    client_.saw(occasions::kCancel);
    const JsonView id = message_.params["requestId"];
    const Message* const request = request_with_id(connection_.from_client, id);
    if (!request)
      return observe(findings::kBadCancel, fmt::format("it cancelled {}, which is none of its requests", describe(id)),
                     id);
    if (request->method.equals(spec::kInitialize)) return observe(findings::kBadCancel, "it cancelled initialize", id);
    // The two may cross, but hardly for a request that is answered at once.
    if (is_answered(*request, connection_.from_server) && !request->method.equals(spec::kListen) &&
        !client_.is_provoked())
      observe(findings::kLateCancel,
              fmt::format("it cancelled {} after that had been answered", describe(request->method)), id);
  }

  void audit_legacy_request() const {
    const Message* const initialize = last_with_method(connection_.from_client, spec::kInitialize);
    if (!initialize)
      return observe(findings::kNotFirst, fmt::format("it sent {} before initialize", wire::quote(method_)),
                     message_.method);
    if (!is_answered(*initialize, connection_.from_server))
      return observe(findings::kTooEarly,
                     fmt::format("it sent {} before initialize had been answered", wire::quote(method_)),
                     message_.method);
    if (!last_with_method(connection_.from_client, spec::kInitialized) && !revision_of(connection_).empty())
      observe(findings::kNotInitialized,
              fmt::format("it sent {} with no {} before it", wire::quote(method_), spec::kInitialized),
              message_.method);
  }

  void audit_modern_request() const {
    client_.saw(method_ == spec::kDiscover ? occasions::kProbe : occasions::kModern);
    const JsonView meta = message_.params["_meta"];
    const auto [version, capabilities, info] =
        meta.pick(spec::meta::kVersion, spec::meta::kCapabilities, spec::meta::kClientInfo);
    const JsonView place = meta.present() ? meta : message_.method;
    if (!version.is_string() || !capabilities.is_object()) {
      const std::string_view missing = version.is_string() ? spec::meta::kCapabilities : spec::meta::kVersion;
      return observe(findings::kMeta, fmt::format("the _meta of its {} lacks {}", wire::quote(method_), missing),
                     place);
    }
    if (!info.is_object())
      observe(findings::kNoInfo,
              fmt::format("the _meta of its {} lacks {}", wire::quote(method_), spec::meta::kClientInfo), place);
    // It may have probed in a process of its own.
    if (method_ != spec::kDiscover && !client_.has_sent(spec::kDiscover))
      observe(findings::kNoProbe, fmt::format("it sent {} with no {} before it", wire::quote(method_), spec::kDiscover),
              message_.method);
  }

  McpClientProbe& client_;
  const Connection& connection_;
  const Message& message_;
  std::string method_;
};

}  // namespace

std::string revision_of(const Connection& connection) {
  const Message* const result =
      last_of(connection.from_server, [](const Message& each) { return each.result["protocolVersion"].present(); });
  return result ? result->result["protocolVersion"].string() : "";
}

void audit(McpClientProbe& client, const Connection& connection, const Message& message) {
  MessageAudit(client, connection, message).run();
}

}  // namespace plugboard::conformance::mcp_client
