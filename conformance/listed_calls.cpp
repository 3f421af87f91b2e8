#include "plugboard/conformance/listed_calls.hpp"

#include "plugboard/dialects/config.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance {
namespace {

namespace fs = std::filesystem;
using dialects::Config;

ReverseReply read_reverse_reply(std::string method, const Config& entry) {
  const auto [params, result, error] = entry.json().pick("params", "result", "error");
  if (result.present() == error.present()) entry.fail(R"(must have either "result" or "error")");
  if (error.present() && !(error["code"].integer() && error["message"].is_string()))
    entry["error"].fail(R"(must have an integer "code" and a string "message")");
  return {std::move(method), wire::compact(params.raw()), wire::compact(result.raw_or(error.raw())), error.present()};
}

}  // namespace

std::vector<SafeCall> read_calls(const fs::path& file) {
  const Config list = Config::load(file, Config::Syntax::json_with_comments);
  list.expect(wire::JsonKind::array);
  std::vector<SafeCall> calls;
  for (const Config& call : list.elements()) {
    const bool is_of_tool = call["tool"] || call["arguments"];
    const std::string_view name = is_of_tool ? "tool" : "method";
    const std::string_view input = is_of_tool ? "arguments" : "params";
    call.allow_only({name, input, "expect", "credentials"});
    if (call[input]) call[input].expect(wire::JsonKind::object);
    for (const auto& [key, value] : call["credentials"].members()) value.expect(wire::JsonKind::string);
    const auto json_of = [&](std::string_view key) { return call[key] ? wire::compact(call[key].json().raw()) : ""; };
    calls.push_back({call[name].string(), json_of(input), json_of("expect"), json_of("credentials")});
  }
  return calls;
}

std::vector<ReverseReply> read_reverse_replies(const fs::path& file) {
  const Config all = Config::load(file, Config::Syntax::json_with_comments);
  std::vector<ReverseReply> replies;
  if (all.json().is_array()) {
    for (const Config& entry : all.elements()) {
      entry.allow_only({"method", "params", "result", "error"});
      replies.push_back(read_reverse_reply(entry["method"].string(), entry));
    }
    return replies;
  }
  all.expect(wire::JsonKind::object);
  for (const auto& [method, value] : all.members()) {
    const auto [result, error] = value.json().pick("result", "error");
    const bool is_whole_answer = value.json().members().size() == 1 && (result.present() || error.present());
    replies.push_back(is_whole_answer ? read_reverse_reply(method, value)
                                      : ReverseReply{method, "", wire::compact(value.json().raw())});
  }
  return replies;
}

}  // namespace plugboard::conformance
