#include "plugboard/inspector/calls.hpp"

#include "plugboard/wire/json_writer.hpp"

namespace plugboard::inspector {
namespace {

std::string describe_tool_result(const dialects::ToolResult& result) {
  return wire::ObjectWriter()
      .boolean("isError", result.is_error)
      .string("text", result.text)
      .json("data", result.data)
      .finish();
}

}  // namespace

void make_call(const std::shared_ptr<runtime::Instance>& instance, wire::JsonView body,
               const std::shared_ptr<http::Responder>& responder) {
  const auto [tool, arguments, credentials] = body.pick("tool", "arguments", "credentials");
  const auto [method, params] = body.pick("method", "params");
  if (tool.is_string() == method.is_string())
    return responder->respond(http::error_response(invalid_request(R"(a call has either "tool" or "method")")));

  const auto handle = std::make_shared<CallHandle>();
  responder->when_client_gone([handle] { handle->cancel(); });
  const auto answer = [instance, responder, is_of_tool = tool.is_string(),
                       started = Clock::now()](const Result<Reply>& reply) {
    if (!reply) return responder->respond(http::error_response(reply.failure()));
    wire::ObjectWriter json;
    json.json("seconds", std::to_string(to_seconds(Clock::now() - started))).json("result", reply->result);
    if (is_of_tool) json.json("reading", describe_tool_result(instance->tool_result(reply->result)));
    responder->respond({.body = json.finish()});
  };
  if (!tool.is_string()) return instance->call_method(method.string(), params.raw(), handle, answer);
  instance->call_tool({tool.string(), std::string(arguments.raw_or("{}")), std::string(credentials.raw()), handle},
                      answer);
}

}  // namespace plugboard::inspector
