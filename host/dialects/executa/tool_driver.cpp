#include "plugboard/dialects/executa/tool_driver.hpp"

#include <fmt/core.h>

#include "plugboard/dialects/executa/credentials.hpp"
#include "plugboard/dialects/executa/file_transport.hpp"
#include "plugboard/dialects/executa/protocol.hpp"
#include "plugboard/process/paths.hpp"
#include "plugboard/rpc/redactor.hpp"
#include "plugboard/wire/encodings.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::dialects::executa {
namespace {

namespace fs = std::filesystem;
using wire::JsonView;
using wire::ObjectWriter;

constexpr auto kHealthTimeout = std::chrono::seconds(3);
constexpr std::size_t kInvokeIdLength = 32;

std::vector<fs::path> usual_file_folders(const DriverContext& context) {
  std::error_code none;
  return {fs::temp_directory_path(none), process::temporary_folder_of(context.command().environment),
          context.manifest->folder, context.storage};
}

}  // namespace

ToolDriver::ToolDriver(DriverContext given)
    : Driver(std::move(given)), settings_(context().manifest->settings_as<Settings>()), files_(context().loop) {}

bool ToolDriver::is_lifecycle_method(std::string_view method) const {
  return method == kInitialize || method == "shutdown";
}

rpc::Protocol ToolDriver::protocol() const {
  rpc::Protocol spoken = executa::protocol();
  if (settings_.pretty) spoken.framing = wire::Framing::values;
  return spoken;
}

rpc::Connection::Handlers ToolDriver::handlers() {
  rpc::Connection::Handlers all = Driver::handlers();
  all.on_indirect_response = while_alive(std::weak_ptr(shared(this)), &ToolDriver::collect_file);
  all.on_notification = while_alive(std::weak_ptr(shared(this)), &ToolDriver::on_notification);
  return all;
}

void ToolDriver::on_notification(const wire::Envelope& notification) {
  context().on_notification(notification.method.string(), notification.params.raw());
  if (handles_.empty() || !notification.method.equals("executa/progress")) return;
  const auto found = handles_.find(notification.params["context"]["invoke_id"].string());
  const auto handle = found == handles_.end() ? nullptr : found->second;
  if (handle && handle->on_progress) handle->on_progress(notification.params["data"].raw_or("null"));
}

ToolResult ToolDriver::read_result(JsonView result) const {
  const auto [data, error] = result.pick("data", "error");
  const std::string text = error.is_string() || !error.has_value() ? error.string() : std::string(error.raw());
  return {reports_failure(result), text, std::string(data.raw())};
}

void ToolDriver::collect_file(const wire::Envelope& pointer, const std::string& method, ReplyHandler on_reply) {
  const FilePointer found{context().process.name, method, std::string(pointer.id.raw()), context().manifest->cwd,
                          pointer.whole[kFilePointer].string()};
  // The handler keeps the driver, so the call ends even if the plugin does meanwhile.
  files_.run(
      [found, allowed = settings_.file_folders ? *settings_.file_folders : usual_file_folders(context())] {
        return collect(found, allowed);
      },
      [self = shared(this), on_reply](Result<Reply> reply) {
        if (reply) return on_reply(std::move(reply));
        on_reply(rpc::Redactor(self->context().process.log).failure(reply.failure()));
      },
      [found, on_reply](const std::exception_ptr& thrown) {
        on_reply(refusal_of_file(found, process::describe(thrown)));
      });
}

void ToolDriver::describe(DoneHandler done) {
  const auto keep = [this](JsonView manifest) -> std::optional<Failure> {
    auto read = Catalogue::read(manifest);
    if (const auto* finding = std::get_if<wire::Finding>(&read))
      return bad_handshake(*finding, failure_codes::kBadCatalogue);
    catalogue_ = std::get<Catalogue>(std::move(read));
    return std::nullopt;
  };
  send(kDescribe, "{}", context().start_deadline, checked(keep, std::move(done)));
}

rpc::Deadline ToolDriver::deadline_of(const std::string& tool) const {
  const auto found = catalogue_.tools.find(tool);
  if (found == catalogue_.tools.end() || !found->second.timeout) return context().call_deadline;
  return {*found->second.timeout, "the tool's own timeout"};
}

void ToolDriver::call_method(std::string_view method, std::string_view params,
                             const std::shared_ptr<CallHandle>& handle, ReplyHandler on_reply) {
  if (method == kInvoke && wire::is_valid_json(params))
    return send_invoke(params, {deadline_of(JsonView(params)["tool"].string()), handle}, std::move(on_reply));
  if (method != kHealth) return send_with({context().call_deadline, handle}, method, params, std::move(on_reply));
  send_with({rpc::Deadline{kHealthTimeout, "the dialect's limit for health"}, handle}, method, params,
            [on_reply = std::move(on_reply)](Result<Reply> reply) {
              // The method is optional, and a plugin that can say so is alive.
              const bool lacks_it =
                  !reply && JsonView(reply.failure().rpc)["code"].integer() == wire::error_codes::kMethodNotFound;
              on_reply(lacks_it ? Reply{"", R"({"status":"healthy"})"} : std::move(reply));
            });
}

std::string ToolDriver::call_context(const ToolCall& request, rpc::Deadline deadline) {
  ObjectWriter credentials;
  const auto all = credentials_for(context().manifest->id, catalogue_.credentials, JsonView(request.credentials));
  for (const auto& [name, json] : all) credentials.json(name, json);
  const auto expiry = std::chrono::system_clock::now().time_since_epoch() + deadline.length;
  ++invokes_;
  const std::string digest = wire::sha256(fmt::format("{} {} {}", context().session_id, pid(), invokes_));
  return ObjectWriter()
      .json("credentials", all.empty() ? "" : credentials.finish())
      .string("invoke_id", std::string_view(digest).substr(0, kInvokeIdLength))
      .string("plugin_name", context().manifest->id)
      .integer("deadline_ms", expiry / std::chrono::milliseconds(1))
      .finish();
}

void ToolDriver::call(const ToolCall& request, ReplyHandler on_reply) {
  const auto tool = catalogue_.tools.find(request.tool);
  if (tool == catalogue_.tools.end()) {
    return refuse(std::move(on_reply), unknown_tool(context().process.name, request.tool, JsonView(catalogue_.json)));
  }
  const rpc::Deadline deadline = deadline_of(request.tool);
  const std::string params = ObjectWriter()
                                 .string("tool", request.tool)
                                 .verbatim("arguments", tool->second.with_defaults(JsonView(request.arguments)))
                                 .json("context", call_context(request, deadline))
                                 .finish();
  send_invoke(params, {deadline, request.handle}, std::move(on_reply));
}

void ToolDriver::send_invoke(std::string_view params, const rpc::CallOptions& options, ReplyHandler on_reply) {
  const auto [credentials, invoke_id] = JsonView(params)["context"].pick("credentials", "invoke_id");
  // A plugin may well log its whole request.
  for (const auto& [name, secret] : credentials.members()) rpc::Redactor(context().process.log).learn(secret);
  if (!options.handle) return send_with(options, kInvoke, params, std::move(on_reply));
  handles_[invoke_id.string()] = options.handle;
  send_with(options, kInvoke, params,
            [self = shared(this), id = invoke_id.string(), on_reply = std::move(on_reply)](Result<Reply> reply) {
              self->handles_.erase(id);
              on_reply(std::move(reply));
            });
}

}  // namespace plugboard::dialects::executa
