#include "plugboard/conformance/rules/executa/stand_ins.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/conformance/embedded.hpp"
#include "plugboard/conformance/samples/samples.hpp"
#include "plugboard/dialects/config.hpp"
#include "plugboard/transcript/json_edit.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::executa {
namespace {

using transcript::with_member;
using wire::JsonView;

JsonView fixed_results() {
  static const auto file =
      dialects::Config::parse(std::string(embedded_file("executa_stand_ins.jsonc")),
                              dialects::Config::Syntax::json_with_comments, "executa_stand_ins.jsonc");
  return file.json();
}

// The text is JSON if the plugin asks for that.
std::string completion_for(JsonView params) {
  const JsonView completion = fixed_results()["sampling/createMessage"];
  const JsonView format = params["responseFormat"];
  if (!format.is_object()) return wire::compact(completion.raw());
  const Samples samples = samples_for(JsonView(format["json_schema"]["schema"].raw_or(R"({"type":"object"})")));
  return wire::compact(
      with_member(completion, "content.text", wire::json_string(samples.empty() ? "{}" : samples.front())));
}

std::string embeddings_for(JsonView params) {
  wire::ArrayWriter data;
  for (std::size_t i = 0; i < std::max<std::size_t>(params["input"].elements().size(), 1); ++i)
    data.json(fmt::format(R"({{"object":"embedding","index":{},"embedding":[0.6,0.8,0.0]}})", i));
  return wire::compact(with_member(fixed_results()["embeddings/create"], "data", data.finish()));
}

}  // namespace

std::optional<std::string> stand_in_for(std::string_view method, JsonView params) {
  if (method == "sampling/createMessage" || method == "agent/complete") return completion_for(params);
  if (method == "embeddings/create") return embeddings_for(params);
  JsonView result = fixed_results()[method];
  if (result.is_string()) result = fixed_results()[result.string()];
  if (!result.present()) return std::nullopt;
  const bool repeats_path = result["path"].present() && params["path"].is_string();
  return wire::compact(repeats_path ? with_member(result, "path", params["path"].raw()) : std::string(result.raw()));
}

}  // namespace plugboard::conformance::executa
