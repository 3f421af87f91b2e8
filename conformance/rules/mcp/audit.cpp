#include "plugboard/conformance/rules/mcp/audit.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "plugboard/conformance/rules/mcp/question_audit.hpp"
#include "plugboard/conformance/rules/mcp/tool_audit.hpp"

namespace plugboard::conformance::mcp {
namespace {

using wire::JsonView;

constexpr std::size_t kMostCompletions = 100;

bool is_modern_request(const Message& request) { return request.params["_meta"][spec::meta::kVersion].present(); }

void audit_error(const Audited& response) {
  const auto [code, data] = response.message.error.pick("code", "data");
  const std::int64_t number = code.integer().value_or(0);
  const bool is_reserved = number >= -32099 && number <= -32023;
  if (number == spec::error_codes::kNoSuchResource || is_reserved) {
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

}  // namespace

std::string_view Audit::revision_in(const Probe& server) const {
  if (!revision_.empty()) return revision_;
  const std::string_view checked = server.run_context().suite.revision;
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
  Request& request = requests_[key_of_id(message.id)];
  request = {&message};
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
  if (is_modern(server.run_context().suite.revision) != (revision_ == spec::revisions::kModern)) return;
  for (const auto& [feature, occasion] : kFeatures) {
    if (capabilities[feature].is_object()) server.saw(occasion);
  }
}

void Audit::take_handshake(Probe& server, const Message& request, const Message& response) {
  const JsonView named = response.result["protocolVersion"];
  has_handshake_ = true;
  revision_ = spec::revision_for_offer(named.string());
  take_capabilities(server, response.result["capabilities"]);
  if (!named.is_string() || spec::is_legacy(named.string()) || server.is_provoked()) return;
  Audited{server, response, revision_}.observe(
      findings::kUnknownRevision,
      fmt::format("it answered the offer of {} with {}", describe(request.params["protocolVersion"]), describe(named)),
      named);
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
    take_handshake(server, request, response);
  }
  // Asking a modern server without the modern "_meta" is the client's mistake, so the answer is not judged.
  if (!is_modern_request(request) && revision_in(server) == spec::revisions::kModern) return;
  const bool is_modern_exchange = is_modern_request(request) && !has_handshake_;
  const Audited audited{server, response, is_modern_exchange ? spec::revisions::kModern : revision_in(server)};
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
  if (const std::size_t values = result["completion"]["values"].elements().size(); values > kMostCompletions)
    response.observe(findings::kLongCompletion, fmt::format("a completion has {} values", values), result);

  if (method == spec::kCallTool) {
    const std::string tool = request.params["name"].string();
    if (output_schemas_.contains(tool)) audit_call_result(response, tool, output_schemas_.at(tool));
  }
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

}  // namespace plugboard::conformance::mcp
