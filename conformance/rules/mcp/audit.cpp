#include "plugboard/conformance/rules/mcp/audit.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "plugboard/conformance/rules/mcp/tool_audit.hpp"

namespace plugboard::conformance::mcp {
namespace {

using wire::JsonView;

bool is_modern_request(const Message& request) { return request.params["_meta"][spec::meta::kVersion].present(); }

std::string key_of_id(JsonView id) { return transcript::pairing_key({.id = id}); }

void audit_error(const Audited& response) {
  const auto [code, data] = response.message.error.pick("code", "data");
  const std::int64_t number = code.integer().value_or(0);
  if (number == spec::error_codes::kNoSuchResource || (number <= -32023 && number >= -32099)) {
    response.observe(findings::kRetiredCode,
                     fmt::format("it sent the error code {}, which this revision does not define", number), code);
  }
  if (response.is_modern() && number == spec::error_codes::kMissingCapability &&
      !data["requiredCapabilities"].is_object()) {
    response.observe(
        findings::kShape,
        "in the error -32021, " + must_be("data.requiredCapabilities", "an object", data["requiredCapabilities"]),
        response.message.error);
  }
}

void audit_question(const Audited& carrier, JsonView capabilities, const std::string& method, JsonView params) {
  carrier.subject.saw(occasions::kQuestion);
  carrier.check_shape(method + " params", params);
  if (const std::string missing = missing_capability(capabilities, method, params); !missing.empty()) {
    carrier.observe(findings::kUndeclaredQuestion,
                    fmt::format("it asks for {}, though the client did not declare {}", method, missing), {});
  }
}

void audit_input_required(const Audited& response, const Message& request) {
  response.subject.saw(occasions::kInputRequired);
  const JsonView result = response.message.result;
  const auto wrong = [&](std::string problem, JsonView part) {
    response.observe(findings::kInputRequired, std::move(problem), part);
  };
  const std::string method = request.method.string();
  if (!spec::may_ask_for_input(method))
    return wrong(fmt::format("it answered {} with input_required", wire::quote(method)), result);
  const auto [questions, state] = result.pick("inputRequests", "requestState");
  if (!questions.present() && !state.present())
    return wrong(R"(its input_required has neither "inputRequests" nor "requestState")", result);
  if (questions.present() && !questions.is_object())
    return wrong(must_be("inputRequests", "an object", questions), questions);
  if (state.present() && !state.is_string()) return wrong(must_be("requestState", "a string", state), state);
  for (const auto& [key, question] : questions.members()) {
    const std::string asked = question["method"].string();
    if (std::ranges::count(spec::kQuestions, asked, &spec::Question::method) == 0)
      return wrong(fmt::format("its input request {} has the method {}", describe(key), describe(question["method"])),
                   question);
    audit_question(response, request.params["_meta"][spec::meta::kCapabilities], asked, question["params"]);
  }
}

void audit_blocks(const Audited& response) {
  std::vector<JsonView> blocks = response.message.result["content"].elements();
  for (const JsonView message : response.message.result["messages"].elements()) blocks.push_back(message["content"]);
  for (const JsonView contents : response.message.result["contents"].elements()) {
    if (contents["blob"].present()) response.subject.saw(occasions::kBinary);
  }
  for (const JsonView block : blocks) {
    const JsonView type = block["type"];
    if (block["data"].present() || block["resource"]["blob"].present()) response.subject.saw(occasions::kBinary);
    std::string_view since;
    if (type.equals("audio")) since = spec::revisions::kWithBatches;
    if (type.equals("resource_link")) since = spec::revisions::kWithStructuredOutput;
    if (response.revision >= since) continue;
    response.observe(findings::kLaterContent,
                     fmt::format("it sent content of the type {}, which came only with {}", describe(type), since),
                     type);
  }
}

// Whether a subscription's filter asks for this notification.
bool asks_for(JsonView filter, const Message& notification) {
  for (const std::string list : {"tools", "prompts", "resources"}) {
    if (notification.method.equals(fmt::format("notifications/{}/list_changed", list)))
      return filter[list + "ListChanged"].is_true();
  }
  // An update may be of a part of the resource.
  const std::string uri = notification.params["uri"].string();
  return notification.method.equals(spec::kResourceUpdated) &&
         std::ranges::any_of(filter["resourceSubscriptions"].elements(),
                             [&](JsonView each) { return uri.starts_with(each.string()); });
}

}  // namespace

std::string missing_capability(JsonView capabilities, const std::string& method, JsonView params) {
  const auto* const question = std::ranges::find(spec::kQuestions, method, &spec::Question::method);
  if (question == spec::kQuestions.end()) return "";
  const JsonView declared = capabilities[question->capability];
  if (!declared.is_object()) return std::string(question->capability);
  if (params["mode"].equals("url") && !declared["url"].present()) return "elicitation.url";
  if (params["tools"].has_value() && !declared["tools"].present()) return "sampling.tools";
  return "";
}

std::string_view Audit::revision_in(const Probe& server) const {
  if (!revision_.empty()) return revision_;
  const std::string_view checked = server.bench().suite.revision;
  return checked.empty() ? spec::revisions::kLastLegacy : checked;
}

void Audit::on_said(Probe& server, const Message& message) {
  if (message.method.equals(spec::kInitialized)) is_initialized_ = true;
  if (message.method.equals(spec::kCancelled)) {
    server.expect_no_answer(message.params["requestId"]);
    const auto cancelled = requests_.find(key_of_id(message.params["requestId"]));
    if (cancelled != requests_.end()) cancelled->second.is_cancelled = true;
  }
  if (message.kind() != wire::MessageKind::request) return;
  Request& request = requests_[key_of_id(message.id)] = {&message};
  if (const JsonView token = message.params["_meta"][spec::meta::kProgressToken]; token.has_value())
    by_token_[key_of_id(token)] = &request;
  if (message.method.equals(spec::kListen)) server.expect_no_answer(message.id);
  if (message.method.equals(spec::kInitialize)) client_capabilities_ = message.params["capabilities"];
  // A probe does not tell the era yet.
  if (is_modern_request(message) && !has_handshake_ && !message.method.equals(spec::kDiscover))
    revision_ = spec::revisions::kModern;
}

void Audit::take_capabilities(Probe& server, JsonView capabilities) {
  server_capabilities_ = capabilities;
  constexpr std::pair<std::string_view, std::string_view> kFeatures[] = {{"tools", occasions::kTools},
                                                                         {"resources", occasions::kResources},
                                                                         {"prompts", occasions::kPrompts},
                                                                         {"logging", occasions::kLogging}};
  // Another era may have other features.
  if (is_modern(server.bench().suite.revision) != (revision_ == spec::revisions::kModern)) return;
  for (const auto& [feature, occasion] : kFeatures) {
    if (capabilities[feature].is_object()) server.saw(occasion);
  }
}

void Audit::on_answer(Probe& server, const Message& request, const Message& response) {
  Request& state = requests_.at(key_of_id(request.id));
  state.is_answered = true;
  state.latest = &response;
  const JsonView result = response.result;
  if (request.method.equals(spec::kDiscover)) {
    // A legacy server may answer the probe in any way.
    if (has_handshake_ || !result["supportedVersions"].present()) return;
    revision_ = spec::revisions::kModern;
    take_capabilities(server, result["capabilities"]);
  }
  if (request.method.equals(spec::kInitialize)) {
    if (!result.present()) return;
    const JsonView named = result["protocolVersion"];
    has_handshake_ = true;
    revision_ = spec::revision_for_offer(named.string());
    take_capabilities(server, result["capabilities"]);
    if (named.is_string() && !spec::is_legacy(named.string()) && !server.is_provoked()) {
      Audited{server, response, revision_}.observe(
          findings::kUnknownRevision,
          fmt::format("it answered the offer of {} with {}", describe(request.params["protocolVersion"]),
                      describe(named)),
          named);
    }
  }
  // Such a request is a mistake of the client's.
  if (!is_modern_request(request) && revision_in(server) == spec::revisions::kModern) return;
  const Audited audited{server, response,
                        is_modern_request(request) && !has_handshake_ ? spec::revisions::kModern : revision_in(server)};
  if (result.present()) return audit_result(server, audited, request);
  audit_error(audited);
  const std::string tool = request.params["name"].string();
  if (request.method.equals(spec::kCallTool) && output_schemas_.contains(tool) && !state.is_cancelled)
    audit_call_error(audited, tool);
}

void Audit::audit_result(Probe& server, const Audited& response, const Message& request) {
  const JsonView result = response.message.result;
  const std::string method = request.method.string();
  if (response.is_modern()) {
    const auto [type, meta] = result.pick("resultType", "_meta");
    if (type.equals("input_required")) {
      ++questions_;
      return audit_input_required(response, request);
    }
    if (!type.equals("complete")) {
      response.observe(findings::kResultType,
                       fmt::format("in {}, {}", method, must_be("resultType", R"("complete")", type)),
                       type.present() ? type : result);
    }
    const auto [name, version] = meta[spec::meta::kServerInfo].pick("name", "version");
    if (!name.is_string() || !version.is_string())
      response.observe(findings::kServerInfo, fmt::format("the result of {} does not name the server", method), result);
    audit_cache_fields(response, request);
  }
  response.check_shape(method + " result", result);
  audit_blocks(response);
  if (const std::size_t values = result["completion"]["values"].elements().size(); values > 100)
    response.observe(findings::kLongCompletion, fmt::format("a completion has {} values", values), result);

  if (method == spec::kCallTool && output_schemas_.contains(request.params["name"].string()))
    audit_call_result(response, request.params["name"].string(), output_schemas_.at(request.params["name"].string()));
  if (method != spec::kListTools) return;
  if (!request.params["cursor"].present()) listed_.clear();
  for (const JsonView tool : result["tools"].elements()) output_schemas_[tool["name"].string()] = tool["outputSchema"];
  if (audits_tools || !server.speaks_for_host()) {
    audit_tool_page(response, listed_);
    std::ranges::copy(result["tools"].elements(), std::back_inserter(listed_));
  }
}

void Audit::audit_cache_fields(const Audited& response, const Message& request) {
  const std::string method = request.method.string();
  constexpr std::string_view kCacheable[] = {spec::kDiscover,  spec::kListTools,           "prompts/list",
                                             "resources/list", "resources/templates/list", spec::kReadResource};
  if (std::ranges::count(kCacheable, method) == 0) return;
  const JsonView result = response.message.result;
  const auto [ttl, scope] = result.pick("ttlMs", "cacheScope");
  const auto wrong = [&](const std::string& problem, JsonView part) {
    response.observe(findings::kCacheFields, fmt::format("in {}, {}", method, problem), part.present() ? part : result);
  };
  if (ttl.number().value_or(-1) < 0) wrong(must_be("ttlMs", "a number from 0 up", ttl), ttl);
  if (!scope.equals("public") && !scope.equals("private"))
    wrong(must_be("cacheScope", "public or private", scope), scope);
  const JsonView earlier = std::exchange(cache_scopes_[method], scope);
  if (request.params["cursor"].present() && earlier.present() && !same_value(earlier, scope))
    wrong(fmt::format(R"("cacheScope" is {} on one page, and {} on the next)", describe(earlier), describe(scope)),
          scope);
}

void Audit::on_request(Probe& server, const Message& request) {
  const Audited audited{server, request, revision_in(server)};
  const std::string method = request.method.string();
  if (audited.is_modern())
    return audited.observe(findings::kModernRequest, "it sent the request " + wire::quote(method), request.method);
  server.saw(occasions::kRequest);
  if (!own_ids_.insert(key_of_id(request.id)).second)
    audited.observe(findings::kRequestIdReused, fmt::format("two of its requests have the id {}", describe(request.id)),
                    request.id);
  if (method == spec::kPing) return;
  ++questions_;
  if (!is_initialized_) {
    audited.observe(findings::kEarlyRequest,
                    fmt::format("it sent {} before {}", wire::quote(method), spec::kInitialized), request.method);
  }
  audit_question(audited, client_capabilities_, method, request.params);
}

void Audit::on_notification(Probe& server, const Message& notification) {
  const Audited audited{server, notification, revision_in(server)};
  const std::string method = notification.method.string();
  heard_.insert(method);
  audited.check_shape(method + " params", notification.params);
  if (method == spec::kProgress) return audit_progress(audited);
  if (method == spec::kLogMessage) return audit_log(audited);
  if (method.ends_with("/list_changed") || method == spec::kResourceUpdated) audit_change(audited);
  if (!audited.is_modern()) return;
  if (method != spec::kCancelled) return audit_subscription(audited);
  const auto cancelled = requests_.find(key_of_id(notification.params["requestId"]));
  if (cancelled == requests_.end() || !cancelled->second.sent->method.equals(spec::kListen))
    audited.observe(findings::kModernRequest, "it cancelled something that is no subscription", notification.params);
}

void Audit::audit_progress(const Audited& notification) {
  notification.subject.saw(occasions::kProgress);
  const auto [token, progress] = notification.message.params.pick(spec::meta::kProgressToken, "progress");
  if (!token.has_value()) return;
  const auto found = by_token_.find(key_of_id(token));
  if (found == by_token_.end()) {
    return notification.observe(findings::kProgress,
                                fmt::format("its progress has the token {}, which no request had", describe(token)),
                                token, signs::kUnknownToken);
  }
  Request& request = *found->second;
  request.latest = &notification.message;
  if (request.is_cancelled) return;
  const std::string subject =
      describe(request.sent->params["name"].present() ? request.sent->params["name"] : request.sent->method);
  if (request.is_answered)
    return notification.observe(findings::kProgress, fmt::format("progress of {} came after its response", subject),
                                token, signs::kAfterResponse);
  const std::optional<double> earlier = std::exchange(request.progress, progress.number());
  if (earlier && request.progress && *request.progress <= *earlier) {
    notification.observe(findings::kProgress,
                         fmt::format("the progress of {} went from {} to {}", subject, *earlier, *request.progress),
                         progress);
  }
}

void Audit::audit_log(const Audited& notification) const {
  // The Python SDK logs bad input in this way, which is all that it does about it.
  if (notification.subject.is_provoked()) return;
  if (server_capabilities_.present() && !server_capabilities_["logging"].is_object())
    notification.observe(findings::kExtrasDeclared, R"(it sent a log message, but does not declare "logging")",
                         notification.message.method);
  const bool was_asked = std::ranges::any_of(requests_, [](const auto& entry) {
    return !entry.second.is_answered && entry.second.sent->params["_meta"][spec::meta::kLogLevel].present();
  });
  if (!was_asked)
    notification.observe(findings::kUnaskedLog, "it sent a log message, though no open request has a logLevel",
                         notification.message.method);
}

void Audit::audit_change(const Audited& notification) const {
  notification.subject.saw(occasions::kChange);
  const std::string method = notification.message.method.string();
  const std::string_view rest = std::string_view(method).substr(method.find('/') + 1);
  const std::string_view feature = rest.substr(0, rest.find('/'));
  const std::string_view flag = rest.ends_with("updated") ? "subscribe" : "listChanged";
  if (!server_capabilities_.present() || server_capabilities_[feature][flag].is_true()) return;
  notification.observe(findings::kExtrasDeclared,
                       fmt::format(R"(it sent {}, but does not declare "{}.{}")", wire::quote(method),
                                   wire::printable(feature, 40), flag),
                       notification.message.method);
}

void Audit::audit_subscription(const Audited& notification) {
  const Message& message = notification.message;
  const std::string method = message.method.string();
  const JsonView tag = message.params["_meta"][spec::meta::kSubscription];
  const bool is_change = method.ends_with("/list_changed") || method == spec::kResourceUpdated;
  if (!is_change && method != spec::kAcknowledged) return;
  const auto wrong = [&](std::string_view problem) {
    notification.observe(findings::kUnaskedChange, fmt::format("it sent {} {}", wire::quote(method), problem),
                         tag.present() ? tag : message.method);
  };
  const auto found = requests_.find(key_of_id(tag));
  if (found == requests_.end() || !found->second.sent->method.equals(spec::kListen))
    return wrong(tag.present() ? "with a subscriptionId that is no subscription's" : "with no subscriptionId");
  Request& subscription = found->second;
  if (!is_change) {
    subscription.latest = &message;
  } else if (!subscription.latest) {
    wrong("before it had acknowledged the subscription");
  } else if (!asks_for(subscription.sent->params["notifications"], message)) {
    wrong("on a subscription that did not ask for it");
  }
}

}  // namespace plugboard::conformance::mcp
