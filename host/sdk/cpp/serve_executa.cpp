#include <algorithm>

#include <fmt/core.h>

#include "plugboard/dialects/executa/catalogue.hpp"
#include "plugboard/dialects/executa/file_transport.hpp"
#include "plugboard/dialects/executa/protocol.hpp"
#include "plugboard/process/temporary_file.hpp"
#include "plugboard/sdk/dialects.hpp"
#include "plugboard/sdk/json.hpp"
#include "plugboard/sdk/runner.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::sdk {
namespace {

namespace executa = dialects::executa;
namespace codes = wire::error_codes;

constexpr std::size_t kManifestEnvelopeBytes = 256;
constexpr int kLevelsAroundTool = 3;  // The message, its "result", and the "tools" in that.

bool has_reference(const Json& schema) {
  return schema.is_structured() && (schema.contains("$ref") || std::ranges::any_of(schema, has_reference));
}

std::string manifest_of(const Definition& definition) {
  const Info& info = definition.info;
  Json manifest{{"name", info.name},
                {"display_name", info.display_name},
                {"version", info.version},
                {"description", info.description},
                {"runtime", {{"type", "binary"}}}};
  for (const auto& [name, description, required] : info.credentials) {
    manifest["credentials"].push_back({{"name", name},
                                       {"display_name", name},
                                       {"description", description},
                                       {"required", required},
                                       {"sensitive", true}});
  }
  // Earlier hosts want these in place of the handshake.
  const std::multimap<std::string, std::string> grants{
      {"sampling", "llm.sample"}, {"agent", "llm.agent.auto"},      {"embeddings", "llm.embed"},
      {"image", "llm.image"},     {"image.edit", "llm.image.edit"}, {"upload", "host.upload"},
      {"storage", "aps.kv"},      {"storage", "aps.files"}};
  for (const auto& [family, grant] : grants) {
    if (std::ranges::count(info.host_capabilities, family) > 0) manifest["host_capabilities"].push_back(grant);
  }
  // The manifest goes in one message.
  std::size_t bytes = to_text(manifest).size() + kManifestEnvelopeBytes;
  for (const auto& [name, tool] : definition.tools) {
    manifest["tools"].push_back(tool.as_executa_lists_it());
    const std::string listed = to_text(manifest["tools"].back());
    if (const auto finding = wire::scan(listed, {.max_depth = executa::protocol().json.max_depth - kLevelsAroundTool}))
      throw cannot_carry(tool, finding->message);
    bytes += listed.size() + 1;
    if (bytes > executa::protocol().max_message_bytes) throw cannot_carry(tool, "the manifest would be over 16 MiB");
  }
  return to_text(manifest);
}

bool goes_by_file(const FileTransport& transport, std::size_t bytes) {
  if (transport.mode != FileTransport::Mode::threshold) return transport.mode == FileTransport::Mode::always;
  const std::size_t threshold = transport.threshold_bytes > 0 ? transport.threshold_bytes : executa::kSoftResponseBytes;
  return bytes > std::min(threshold, executa::protocol().max_message_bytes);
}

class Executa final : public Server {
 public:
  explicit Executa(Service& service)
      : Server(service.loop, std::move(service.streams), executa::plugin_protocol()),
        runner(service.loop, *this, service.definition),
        definition_(service.definition),
        options_(service.options),
        manifest_(manifest_of(definition_)) {
    runner.obstacle_to_request = [this](const std::string& method) -> std::optional<std::string> {
      if (!is_v2_) return "the host has not offered protocol version 2.0, so it takes no requests";
      const std::string_view family = executa::capability_for(method);
      if (family.empty() || std::ranges::count(definition_.info.host_capabilities, family) > 0) return std::nullopt;
      return fmt::format(R"({} needs "{}" in the plugin's host_capabilities)", method, family);
    };
  }

  Runner runner;

 private:
  void on_request(const wire::Envelope& request) override {
    if (options_.one_shot) stop_reading();
    const std::string id(request.id.raw());
    const std::string method = request.method.string();
    if (method == executa::kInitialize && request.params["protocolVersion"].equals(executa::kProtocolVersion))
      return initialize(id);
    if (method == executa::kDescribe) return send(wire::encode_result(id, manifest_));
    if (method == executa::kHealth) {
      return send(wire::encode_result(id, to_text({{"status", "ready"},
                                                   {"version", definition_.info.version},
                                                   {"tools_count", definition_.tools.size()}})));
    }
    if (method == executa::kInvoke) return invoke(id, request.params);
    send(wire::encode_error(id, wire::method_not_found(method)));
  }

  void invoke(const std::string& id, wire::JsonView params) {
    const auto [name, arguments, context, invoke_id] = params.pick("tool", "arguments", "context", "invoke_id");
    const RegisteredTool* const tool = definition_.find(name.string());
    if (!tool) {
      return send(wire::encode_error(
          id, name.is_string() ? wire::error_object(codes::kMethodNotFound, "there is no tool " + describe(name))
                               : wire::error_object(codes::kInvalidParams, R"("tool" must be a string)")));
    }
    // Earlier hosts have the context's members directly in the params.
    const bool context_is_in_params = !context.present() && invoke_id.present();
    runner.call(*tool, arguments, context_is_in_params ? params : context,
                [this, id, tool](const sdk::Ending& ending) { answer(id, *tool, ending); });
  }

  void initialize(const std::string& id) {
    is_v2_ = true;
    Json capabilities = Json::object();
    for (const std::string& family : definition_.info.host_capabilities) capabilities[family] = Json::object();
    // Hosts differ in which of the two keys they read.
    send(wire::encode_result(
        id, to_text({{"protocolVersion", executa::kProtocolVersion},
                     {"serverInfo", {{"name", definition_.info.name}, {"version", definition_.info.version}}},
                     {"capabilities", capabilities},
                     {"client_capabilities", capabilities}})));
  }

  void answer(const std::string& id, const RegisteredTool& tool, const sdk::Ending& ending) {
    const bool succeeded = ending.kind == sdk::Ending::Kind::value;
    wire::ObjectWriter result;
    result.boolean("success", succeeded).string("tool", tool.name);
    if (!succeeded) result.string("error", ending.text.value_or("").empty() ? "the tool failed" : *ending.text);
    if (succeeded || !ending.value.is_null()) result.json("data", to_text(ending.value));
    const std::string response = ending.kind == sdk::Ending::Kind::error ? wire::encode_error(id, ending.error())
                                                                         : wire::encode_result(id, result.finish());
    try {
      send(response_or_pointer(response, id, tool.file_transport));
    } catch (const std::runtime_error& problem) {
      send(wire::encode_error(
          id, wire::error_object(codes::kInternalError,
                                 fmt::format("the tool ran, but its response cannot be sent: {}", problem.what()))));
    }
  }

  // Writes the response to a file, if it is to go by one. Throws std::runtime_error if it can go neither way.
  static std::string response_or_pointer(const std::string& response, std::string_view id,
                                         const FileTransport& transport) {
    if (const auto finding = wire::scan(response)) throw std::runtime_error(finding->message);
    const bool by_file = goes_by_file(transport, response.size());
    const std::size_t limit = by_file ? executa::kMaxResponseFileBytes : executa::protocol().max_message_bytes;
    if (response.size() > limit)
      throw std::runtime_error(fmt::format("it is {} bytes, over the limit of {}", response.size(), limit));
    if (!by_file) return response;
    const auto file = process::write_temporary_file(
        transport.directory.empty() ? std::filesystem::temp_directory_path() : transport.directory,
        transport.prefix.empty() ? "executa-resp-" : transport.prefix, ".json", response);
    return wire::ObjectWriter()
        .string("jsonrpc", "2.0")
        .json("id", id)
        .string(executa::kFilePointer, file.string())
        .finish();
  }

  void send(std::string response) {
    if (options_.pretty && !wire::find_unportable(response)) response = nlohmann::ordered_json::parse(response).dump(2);
    respond_with_line(std::move(response));
  }

  const Definition& definition_;
  const ServeOptions& options_;
  std::string manifest_;
  bool is_v2_ = false;
};

}  // namespace

Json RegisteredTool::as_executa_lists_it() const {
  Json listed{{"name", name}, {"description", description}, {"parameters", Json::array()}};
  if (timeout) listed["timeout"] = timeout->count();
  const Json required = schema.value("required", Json::array());
  for (const char* keyword : {"$ref", "allOf", "anyOf", "oneOf"}) {
    if (schema.contains(keyword) && schema["properties"].empty())
      throw cannot_carry(*this, fmt::format(R"(its parameters must be under "properties", not "{}")", keyword));
  }
  for (const auto& [key, property] : schema["properties"].items()) {
    const Json type = property.is_object() ? property.value("type", Json()) : Json();
    if (type == "null") continue;
    const auto refusal = [this, &key = key](std::string_view cause) {
      return cannot_carry(*this, fmt::format("its parameter {} {}", wire::quote(key), cause));
    };
    if (!type.is_string() || !executa::is_parameter_type(type.get<std::string>()))
      throw refusal(R"(must have one "type": string, integer, number, boolean, array or object)");
    Json parameter{{"name", key},
                   {"type", type},
                   {"description", property.value("description", Json(""))},
                   {"required", std::ranges::count(required, Json(key)) > 0}};
    if (type == "array") parameter["items"] = property.value("items", Json{{"type", "string"}});
    if (property.contains("enum")) parameter["enum"] = property["enum"];
    const auto declared = std::ranges::find(parameters, key, &Parameter::name);
    if (declared != parameters.end() && !declared->default_value.is_null())
      parameter.update({{"default", declared->default_value}, {"description", declared->description}});
    if (!parameter["description"].is_string()) throw refusal("must have a string as its description");
    if (has_reference(parameter.value("items", Json())))
      throw refusal(R"(has a "$ref" in its items, and no definitions are listed)");
    listed["parameters"].push_back(std::move(parameter));
  }
  return listed;
}

int serve_executa(Service service) {
  if (service.definition.tools.empty()) throw std::invalid_argument("an Executa plugin must have a tool");
  return Executa(service).runner.serve();
}

}  // namespace plugboard::sdk
