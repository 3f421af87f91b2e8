#include "plugboard/inspector/calls.hpp"

#include "plugboard/http/call.hpp"
#include "plugboard/http/streams.hpp"
#include "plugboard/inspector/failures.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::inspector {
namespace {

using Lines = runtime::Stream<std::string>;

void push_line(Lines& lines, std::string_view name, std::string_view json) {
  lines.push(wire::ObjectWriter().json(name, json).finish(), json.size());
}

std::string describe_tool_result(const dialects::ToolResult& result) {
  return wire::ObjectWriter()
      .boolean("isError", result.is_error)
      .string("text", result.text)
      .json("data", result.data)
      .finish();
}

// Ends the lines with the reply. `tool_owner` reads a tool's result, and is null for a method.
ReplyHandler end_with_reply(const std::shared_ptr<Lines>& lines, std::shared_ptr<runtime::Instance> tool_owner) {
  return while_alive(std::weak_ptr(lines), [tool_owner = std::move(tool_owner), started = Clock::now()](
                                               Lines& open, const Result<Reply>& reply) {
    if (reply) {
      wire::ObjectWriter json;
      json.json("seconds", std::to_string(to_seconds(Clock::now() - started))).json("result", reply->result);
      if (tool_owner) json.json("reading", describe_tool_result(tool_owner->tool_result(reply->result)));
      push_line(open, "reply", json.finish());
    } else {
      push_line(open, "failure", failure_json(reply.failure()));
    }
    open.end();
  });
}

}  // namespace

http::Response make_call(EventLoop& loop, const std::shared_ptr<runtime::Instance>& instance, wire::JsonView body,
                         std::uint64_t next_row) {
  const auto [tool, arguments, credentials] = body.pick("tool", "arguments", "credentials");
  const auto [method, params] = body.pick("method", "params");
  if (tool.is_string() == method.is_string())
    return http::error_response(invalid_request(R"(a call has either "tool" or "method")"));

  const auto handle = std::make_shared<CallHandle>();
  Lines::Producer producer;
  if (http::ends_with_its_client(*instance, http::kind_of_call(*instance, method.string(), params.raw())))
    producer.on_reader_gone = [handle] { handle->cancel(); };
  const auto lines = std::make_shared<Lines>(loop, runtime::StreamLimits(), std::move(producer));
  push_line(*lines, "firstRow", std::to_string(next_row));

  if (tool.is_string()) {
    handle->on_progress = while_alive(std::weak_ptr(lines),
                                      [](Lines& open, std::string_view json) { push_line(open, "progress", json); });
    instance->call_tool({tool.string(), std::string(arguments.raw_or("{}")), std::string(credentials.raw()), handle},
                        end_with_reply(lines, instance));
  } else {
    instance->call_method(method.string(), params.raw(), handle, end_with_reply(lines, nullptr));
  }
  return http::stream_response(lines, http::StreamFormat::ndjson);
}

}  // namespace plugboard::inspector
