#include "plugboard/dialects/webcodex/dialect.hpp"

#include <fmt/format.h>

#include "plugboard/dialects/driver.hpp"
#include "plugboard/dialects/failures.hpp"
#include "plugboard/dialects/webcodex/catalogue.hpp"
#include "plugboard/dialects/webcodex/json_limits.hpp"
#include "plugboard/dialects/webcodex/protocol.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::dialects::webcodex {
namespace {

using namespace std::chrono_literals;
using wire::JsonView;
using wire::ObjectWriter;

// Says in which step of the admission a failure came, in the Runner's words.
DoneHandler in_phase(std::string_view phase, DoneHandler done) {
  return [phase, done = std::move(done)](std::optional<Failure> failure) {
    if (failure && failure->details.empty()) {
      std::string_view actual = phase;
      if (failure->code == failure_codes::kNoExecutable) actual = "executable";
      if (failure->code == failure_codes::kSpawnFailed) actual = "spawn";
      if (!failure->log_lines.empty() && failure->log_lines.back().ends_with(kInitScriptFailed)) {
        actual = "environment";
        failure->code = "plugin_environment_prepare_failed";
      }
      failure->details = ObjectWriter().string("phase", actual).finish();
    }
    done(std::move(failure));
  };
}

class WebCodexDriver final : public Driver, private Tools {
 public:
  using Driver::Driver;

  void start(DoneHandler done) override { Driver::start(in_phase("initialize", std::move(done))); }

  [[nodiscard]] bool is_lifecycle_method(std::string_view method) const override {
    return method == kInitialize || method == kListTools;
  }

  // The dialect has one other method, which must not get round the checks of `call`.
  void call_method(std::string_view method, std::string_view params, const std::shared_ptr<CallHandle>& handle,
                   ReplyHandler on_reply) override {
    if (method != kCallTool) {
      return refuse(std::move(on_reply),
                    refusal(FailureKind::bad_request, failure_codes::kUnsupported,
                            fmt::format("a webcodex plugin has tools, but no method {}", wire::quote(method))));
    }
    if (const auto finding = wire::scan(params))
      return refuse(std::move(on_reply), invalid_request("params: " + finding->message));
    const auto [name, arguments] = JsonView(params).pick("name", "arguments");
    const ToolCall request{name.string(), std::string(arguments.raw_or("{}")), "", handle};
    if (auto failure = check(request)) return refuse(std::move(on_reply), std::move(*failure));
    call(request, std::move(on_reply));
  }

  Tools* tools() override { return this; }

 private:
  void shake_hands(DoneHandler done) override {
    const auto check_version = [this](JsonView result) -> std::optional<Failure> {
      const auto finding = check_initialize_result(result);
      if (!finding) return std::nullopt;
      return bad_handshake(*finding, finding->code == findings::kWrongVersion ? failure_codes::kWrongVersion
                                                                              : failure_codes::kBadHandshake);
    };
    connection().call(kInitialize, greeting(), context().start_deadline,
                      checked(check_version, [this, done = std::move(done)](const std::optional<Failure>& failure) {
                        if (failure) return done(failure);
                        list_tools(done);
                      }));
  }

  void list_tools(DoneHandler done) {
    const auto admit = [this](JsonView result) -> std::optional<Failure> {
      auto admitted = Catalogue::admit(result);
      if (const auto* rejection = std::get_if<Rejection>(&admitted)) {
        Failure failure = bad_handshake(rejection->finding, failure_codes::kBadCatalogue);
        failure.details =
            ObjectWriter().string("phase", "validation").json("diagnostic", rejection->diagnostic()).finish();
        return failure;
      }
      catalogue_ = std::get<Catalogue>(std::move(admitted));
      return std::nullopt;
    };
    connection().call(kListTools, "{}", context().start_deadline,
                      checked(admit, in_phase("tools_list", std::move(done))));
  }

  // The Runner gives no warning, so a plugin that relies on one must not get it here either.
  void stop_politely(StopReason /*reason*/, std::function<void()> on_stopped) override { kill(std::move(on_stopped)); }

  [[nodiscard]] const std::string& catalogue() const override { return catalogue_.json(); }
  [[nodiscard]] bool reports_failure(JsonView result) const override { return result["isError"].is_true(); }

  [[nodiscard]] ToolResult read_result(JsonView result) const override {
    const auto [content, data] = result.pick("content", "structuredContent");
    std::vector<std::string> texts;
    for (const JsonView item : content.elements()) texts.push_back(item["text"].string());
    return {reports_failure(result), fmt::format("{}", fmt::join(texts, "\n")),
            std::string(data.has_value() ? data.raw() : "")};
  }

  [[nodiscard]] std::optional<Failure> check(const ToolCall& request) const override {
    if (!is_tool_name(request.tool)) return invalid_request(fmt::format("a tool's name must be {}", kToolNameRule));
    if (request.arguments.size() > host_protocol().max_message_bytes) {
      return refusal(FailureKind::too_large, failure_codes::kInvalidRequest,
                     fmt::format(R"("arguments" is over the limit of {} bytes)", kMaxDefinitionBytes));
    }
    if (auto failure = check_call_shape(request)) return failure;
    if (!JsonView(request.credentials).members().empty()) {
      return refusal(FailureKind::bad_request, failure_codes::kUnsupported,
                     "the webcodex dialect cannot carry credentials; give them to the plugin in its environment");
    }
    const auto unportable = wire::find_unportable(request.arguments);
    if (unportable) return invalid_request(R"("arguments" cannot be used: )" + unportable->message);
    const auto problem = check_argument_limits(JsonView(request.arguments));
    if (!problem) return std::nullopt;
    return refusal(request.arguments.size() > kMaxDefinitionBytes ? FailureKind::too_large : FailureKind::bad_request,
                   failure_codes::kInvalidRequest, R"("arguments" )" + *problem);
  }

  void call(const ToolCall& request, ReplyHandler on_reply) override {
    const std::string& name = connection().peer();
    if (!catalogue_.has(request.tool))
      return refuse(std::move(on_reply), unknown_tool(name, request.tool, JsonView(catalogue())));
    if (auto mismatch = catalogue_.check_arguments(request.tool, JsonView(request.arguments))) {
      return refuse(std::move(on_reply), arguments_mismatch(std::move(*mismatch)));
    }
    if (connection().calls_in_flight() > 0) {
      return refuse(std::move(on_reply), refusal(FailureKind::busy, failure_codes::kBusy,
                                                 name + " is busy: the webcodex dialect allows one call at a time"));
    }
    connection().call_with({context().call_deadline, request.handle}, kCallTool,
                           ObjectWriter().json("arguments", request.arguments).string("name", request.tool).finish(),
                           [self = shared(this), tool = request.tool, on_reply = std::move(on_reply)](
                               Result<Reply> reply) { on_reply(self->check_reply(tool, std::move(reply))); });
  }

  // Closes the connection if the outcome is unknown or the result is invalid, as its next reply could not be trusted.
  Result<Reply> check_reply(const std::string& tool, Result<Reply> reply) {
    if (!reply) {
      if (reply.failure().outcome == Outcome::outcome_unknown) connection().close(reply.failure());
      return reply;
    }
    const auto finding = catalogue_.check_result(tool, JsonView(reply->result));
    if (!finding) return reply;
    const std::string_view code =
        finding->code == findings::kOutputSchema ? kOutputSchemaViolation : failure_codes::kInvalidResult;
    const Failure failure = invalid_tool_result(connection().peer(), tool, code, finding->message);
    connection().close(failure);
    return failure;
  }

  Catalogue catalogue_;
};

bool recognises(const Opening& opening) {
  return opening.first_line["params"]["protocolVersion"].string().starts_with("webcodex");
}

}  // namespace

const Dialect& dialect() {
  static const Dialect webcodex{.name = "webcodex",
                                .protocol = host_protocol(),
                                .default_kind = "tools",
                                .timeouts = {.start = 30s, .call = 30s, .stop = 1s},
                                .make_driver = make_driver<WebCodexDriver>,
                                .prepare_environment = prepare_environment,
                                .played_protocol = plugin_protocol(),
                                .tool_call = ToolCallForm{kCallTool, "name"},
                                .recognises = recognises,
                                .is_serial = true,
                                .needs_storage_at_start = false,
                                .runs_batch_files = false};
  return webcodex;
}

}  // namespace plugboard::dialects::webcodex
