#include "plugboard/dialects/executa/protocol.hpp"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/version.hpp"

namespace plugboard::dialects::executa {
namespace {

using wire::ObjectWriter;

std::optional<wire::Finding> validate(const wire::Envelope& message, std::optional<wire::MessageKind> /*framed_as*/) {
  auto finding = wire::check_plain_jsonrpc(message);
  const bool is_pointer = finding && finding->code == wire::findings::kResultOrError && !message.result.present() &&
                          message.whole[kFilePointer].is_string();
  return is_pointer ? std::nullopt : finding;
}

struct Family {
  std::string_view name;  // As in its symbolic error codes.
  std::string_view prefix;
  std::vector<std::string_view> methods;  // After the prefix. Empty for any.
  int not_granted;
  int not_negotiated = not_granted;
};

const std::vector<Family>& families() {
  static const std::vector<Family> all{
      {"SAMPLING", "sampling/", {"createMessage"}, -32001, -32008},
      {"STORAGE", "storage/", {"get", "set", "delete", "list"}, -32021},
      {"STORAGE", "files/", {"upload_begin", "upload_complete", "download_url", "list", "delete"}, -32021},
      {"AGENT",
       "agent/",
       {"complete", "session.create", "session.run", "session.cancel", "session.history", "session.delete",
        "session.list", "session.refresh", "session.run.status", "session.frames", "session.catalog"},
       -32041},
      {"IMAGE", "image/", {"generate", "edit"}, -32101, -32107},
      {"UPLOAD", "host/", {"uploadFile"}, -32201, -32210},
      {"EMBED", "embeddings/", {"create"}, -32501, -32507},
      {"VIDEO", "video/", {"generate", "get_job", "cancel_job"}, -32120},
      {"AUDIO", "audio/", {"speak", "transcribe"}, -32140},
      {"MUSIC", "music/", {}, -32160},
      {"WEB", "web/", {"search", "fetch", "image_search", "image_fetch"}, -32521},
      {"CREDENTIALS", "credentials/", {"listAccounts", "getToken"}, -32061}};
  return all;
}

}  // namespace

const rpc::Protocol& protocol() {
  static const rpc::Protocol executa{.framing = wire::Framing::lines,
                                     .max_message_bytes = 16 * 1024 * 1024,
                                     .json = {},
                                     .validate = validate,
                                     .bad_message = rpc::Protocol::BadMessage::is_skipped,
                                     .first_id = 0};
  return executa;
}

rpc::Protocol plugin_protocol() {
  rpc::Protocol other_side = protocol();
  other_side.validate = wire::check_plain_jsonrpc;
  other_side.first_id = 1;
  return other_side;
}

std::string initialize_params(bool offers_sampling) {
  return ObjectWriter()
      .string("protocolVersion", kProtocolVersion)
      .json("clientInfo", ObjectWriter().string("name", "plugboard").string("version", version()).finish())
      .json("capabilities", ObjectWriter()
                                .json("sampling", offers_sampling ? R"({"modalities":["text"]})" : "")
                                .json("storage", "{}")
                                .boolean("fileTransport", true)
                                .finish())
      .finish();
}

std::string_view capability_for(std::string_view method) {
  constexpr std::pair<std::string_view, std::string_view> kKeys[] = {
      {"sampling/", "sampling"},     {"storage/", "storage"},     {"files/", "storage"},        {"agent/", "agent"},
      {"embeddings/", "embeddings"}, {"image/generate", "image"}, {"host/uploadFile", "upload"}};
  for (const auto& [prefix, key] : kKeys) {
    if (method.starts_with(prefix)) return key;
  }
  return "";
}

ReverseAnswer refusal_of(std::string_view method, bool negotiated) {
  for (const Family& family : families()) {
    if (!method.starts_with(family.prefix)) continue;
    if (!family.methods.empty() && std::ranges::count(family.methods, method.substr(family.prefix.size())) == 0) break;
    const int code = negotiated ? family.not_granted : family.not_negotiated;
    const std::string symbol =
        fmt::format("{}_NOT_{}", family.name, code == family.not_granted ? "GRANTED" : "NEGOTIATED");
    return ReverseAnswer::error(code,
                                negotiated ? fmt::format("this host does not serve {}", method)
                                           : "reverse calls need protocolVersion 2.0 in the answer to initialize",
                                ObjectWriter().string("errorCode", symbol).finish());
  }
  return {wire::method_not_found(method), true};
}

}  // namespace plugboard::dialects::executa
