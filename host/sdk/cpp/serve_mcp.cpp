#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "plugboard/dialects/mcp/protocol.hpp"
#include "plugboard/sdk/dialects.hpp"
#include "plugboard/sdk/mcp/tools.hpp"
#include "plugboard/sdk/runner.hpp"
#include "plugboard/wire/json_members.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::sdk {
namespace {

namespace spec = dialects::mcp;
namespace codes = wire::error_codes;

// Serves each request in the era that it shows: the modern one if it has a version in its "_meta".
class McpServer final : public Server {
 public:
  explicit McpServer(Service& service)
      : Server(service.loop, std::move(service.streams), spec::server_protocol()),
        runner(service.loop, *this, service.definition),
        loop_(service.loop),
        definition_(service.definition),
        tools_(definition_) {
    runner.can_notify = false;
    runner.obstacle_to_request = [](const std::string& /*method*/) {
      return "under MCP, a tool cannot ask its client";
    };
  }

  Runner runner;

 private:
  // Where the response to a request goes. It gets an empty text for a request that was cancelled.
  using Send = std::function<void(std::string response)>;

  struct OpenCall {
    Send send;  // Null once the call has been answered or cancelled.
    CallControl control;
    std::optional<double> progress = {};
  };

  void on_request(const wire::Envelope& request) override {
    serve(request, [this](std::string response) { send_line(std::move(response)); });
  }

  void send_line(std::string line) {
    if (line.empty()) return drop_request();
    respond_with_line(std::move(line));
  }

  void on_notification(const wire::Envelope& notification) override {
    if (!notification.method.equals(spec::kCancelled)) return;
    const auto found = open_calls_.find(std::string(notification.params["requestId"].raw()));
    if (found == open_calls_.end()) return;
    const std::shared_ptr<OpenCall> call = open_calls_.extract(found).mapped();
    std::exchange(call->send, nullptr)("");
    runner.cancel(call->control);
  }

  bool on_batch(wire::JsonView messages) override {
    if (revision_ != spec::revisions::kWithBatches || messages.elements().empty()) return false;
    const auto responses = std::make_shared<wire::ArrayWriter>();
    const auto count_one = after_calls(messages.elements().size(), [this, responses] {
      const std::string all = responses->finish();
      send_line(all == "[]" ? "" : all);
    });
    const Send collect = [responses, count_one](const std::string& response) {
      if (!response.empty()) responses->json(response);
      count_one();
    };
    for (const wire::JsonView each : messages.elements()) {
      wire::Envelope message;
      if (const auto finding = spec::server_protocol().read({each.raw()}, message)) {
        collect(wire::encode_error("null", wire::error_object(codes::kInvalidRequest, finding->message)));
      } else if (message.kind() == wire::MessageKind::request) {
        serve(message, collect);
      } else {
        on_notification(message);
        collect("");
      }
    }
    return true;
  }

  void serve(const wire::Envelope& request, const Send& send) {
    const std::string_view id = request.id.raw();
    const auto refuse_with = [&](int code, std::string_view message) {
      send(wire::encode_error(id, wire::error_object(code, message)));
    };
    const wire::JsonMembers params(request.params);
    const auto [version, capabilities] = params["_meta"].pick(spec::meta::kVersion, spec::meta::kCapabilities);
    const std::string method = request.method.string();
    if (version.is_string() && !version.equals(spec::revisions::kModern))
      return send(wire::encode_error(id, spec::unsupported_version(version)));
    if (version.present() && (!version.is_string() || !capabilities.is_object()))
      return refuse_with(codes::kInvalidParams, "_meta must have the protocol's version and the client's capabilities");

    if (!version.present() && method == spec::kPing) return send(wire::encode_result(id, "{}"));
    if (method == spec::kInitialize) {
      if (!revision_.empty()) return refuse_with(codes::kInvalidRequest, "initialize has been sent already");
      return send(wire::encode_result(id, shake_hands(params["protocolVersion"].string())));
    }
    if (method != spec::kDiscover && method != spec::kListTools && method != spec::kCallTool)
      return send(wire::encode_error(id, wire::method_not_found(method)));
    if (!version.present() && (revision_.empty() || method == spec::kDiscover))
      return refuse_with(codes::kInvalidParams,
                         "a request needs initialize before it, or the protocol's version in its _meta");

    const std::string_view revision = version.present() ? spec::revisions::kModern : revision_;
    if (method == spec::kCallTool) {
      const RegisteredTool* const tool = definition_.find(params["name"].string());
      if (!tool) return refuse_with(codes::kInvalidParams, "there is no tool " + describe(params["name"]));
      return call(*tool, std::string(id), params, revision, send);
    }
    if (params["cursor"].has_value()) return refuse_with(codes::kInvalidParams, "there is no such cursor");
    send(wire::encode_result(id, method == spec::kDiscover ? discovery() : list_of_tools(revision)));
  }

  [[nodiscard]] std::string server_info() const {
    const Info& info = definition_.info;
    return wire::ObjectWriter()
        .string("name", info.name)
        .string("version", info.version)
        .string("title", info.display_name)
        .string("description", info.description)
        .finish();
  }

  std::string shake_hands(const std::string& offer) {
    revision_ = spec::revision_for_offer(offer);
    return wire::ObjectWriter()
        .string("protocolVersion", revision_)
        .json("capabilities", kCapabilities)
        .json("serverInfo", server_info())
        .finish();
  }

  // With what every modern result has.
  [[nodiscard]] wire::ObjectWriter begin_result(std::string_view revision) const {
    wire::ObjectWriter result;
    if (revision == spec::revisions::kModern) result.string("resultType", "complete").verbatim("_meta", result_meta_);
    return result;
  }

  [[nodiscard]] wire::ObjectWriter begin_cacheable_result(std::string_view revision) const {
    wire::ObjectWriter result = begin_result(revision);
    // The next build may have other tools.
    if (revision == spec::revisions::kModern) result.integer("ttlMs", 0).string("cacheScope", "public");
    return result;
  }

  [[nodiscard]] std::string discovery() const {
    return begin_cacheable_result(spec::revisions::kModern)
        .json("supportedVersions", wire::ArrayWriter().string(spec::revisions::kModern).finish())
        .json("capabilities", kCapabilities)
        .finish();
  }

  [[nodiscard]] std::string list_of_tools(std::string_view revision) const {
    return begin_cacheable_result(revision).verbatim("tools", tools_.list(revision)).finish();
  }

  void call(const RegisteredTool& tool, const std::string& id, const wire::JsonMembers& params,
            std::string_view revision, const Send& send) {
    const auto [arguments, meta] = params.pick("arguments", "_meta");
    const auto open = std::make_shared<OpenCall>(OpenCall{send, {std::stop_source()}});
    if (const wire::JsonView token = meta[spec::meta::kProgressToken]; token.is_string() || token.is_number()) {
      open->control.report_progress = [this, weak = std::weak_ptr(open), json = std::string(token.raw())](
                                          double done, double total) {
        process::post(
            loop_, while_alive(weak, [this, json, done, total](OpenCall& call) { report(call, json, done, total); }));
      };
    }
    open_calls_[id] = open;
    runner.call(tool, arguments, {}, open->control, [this, id, open, &tool, revision](const sdk::Ending& ending) {
      if (!open->send) return;
      open_calls_.erase(id);
      const auto [content, data, is_error, problem] = tools_.result_of(tool, ending, revision);
      if (!problem.empty()) runner.log(LogLevel::error, tool.name + ": " + problem);
      const std::string result = begin_result(revision)
                                     .verbatim("content", content)
                                     .verbatim("structuredContent", data)
                                     .boolean("isError", is_error)
                                     .finish();
      std::exchange(open->send, nullptr)(wire::encode_result(id, result));
    });
  }

  // Progress must rise, and end with its call. A client that is far behind loses some.
  void report(OpenCall& call, std::string_view token, double done, double total) {
    const bool has_risen = std::isfinite(done) && (!call.progress || done > *call.progress);
    if (!call.send || !has_risen || is_far_ahead()) return;
    call.progress = done;
    connection().notify(spec::kProgress,
                        wire::ObjectWriter()
                            .json(spec::meta::kProgressToken, token)
                            .json("progress", fmt::format("{}", done))
                            .json("total", total > 0 && std::isfinite(total) ? fmt::format("{}", total) : "")
                            .finish());
  }

  static constexpr std::string_view kCapabilities = R"({"tools":{}})";

  EventLoop& loop_;
  const Definition& definition_;
  mcp::Tools tools_;
  std::string result_meta_ = wire::ObjectWriter().json(spec::meta::kServerInfo, server_info()).finish();
  std::string_view revision_;                                    // Of the handshake, if there has been one.
  std::map<std::string, std::shared_ptr<OpenCall>> open_calls_;  // By id, as JSON.
};

}  // namespace

int serve_mcp(Service service) { return McpServer(service).runner.serve(); }

}  // namespace plugboard::sdk
