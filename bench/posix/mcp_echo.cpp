// A native MCP server that does next to nothing, for the host and the gateways to call. Its tools give their arguments
// back, and have schemas both ways, which fit the benchmarks' small sample.
//   bench-mcp-echo [COUNT]     "echo", and COUNT more tools like it
#include <fmt/core.h>
#include <unistd.h>

#include "plugboard/wire/framing.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::bench {
namespace {

using wire::ObjectWriter;

constexpr std::string_view kSchema = R"({
  "type": "object",
  "properties": {
    "path": {"type": "string", "minLength": 1, "description": "The file to read"},
    "range": {"type": "object", "required": ["start", "end"], "additionalProperties": false,
              "properties": {"start": {"type": "integer", "minimum": 0}, "end": {"type": "integer", "minimum": 0}}},
    "encoding": {"type": "string", "enum": ["utf-8", "latin1", "base64"]},
    "follow": {"type": "boolean"},
    "tags": {"type": "array", "items": {"type": "string"}, "maxItems": 16},
    "limit": {"type": "integer", "minimum": 1, "maximum": 16777216}
  },
  "required": ["path"],
  "additionalProperties": false
})";

std::string list_of_tools(int more) {
  wire::ArrayWriter tools;
  for (int number = 0; number <= more; ++number) {
    const std::string name = number == 0 ? "echo" : fmt::format("echo_{}", number);
    tools.json(ObjectWriter().string("name", name).json("inputSchema", kSchema).json("outputSchema", kSchema).finish());
  }
  return ObjectWriter().json("tools", tools.finish()).finish();
}

std::string response_to(const wire::Envelope& request, int more_tools) {
  const std::string_view id = request.id.raw();
  if (request.method.equals("tools/call")) {
    return wire::encode_result(id, ObjectWriter()
                                       .verbatim("content", R"([{"type":"text","text":"echoed"}])")
                                       .verbatim("structuredContent", request.params["arguments"].raw())
                                       .finish());
  }
  if (request.method.equals("tools/list")) return wire::encode_result(id, list_of_tools(more_tools));
  if (!request.method.equals("initialize")) return wire::encode_error(id, wire::method_not_found("that"));
  return wire::encode_result(id, R"({"protocolVersion":"2025-11-25","capabilities":{"tools":{}},)"
                                 R"("serverInfo":{"name":"bench-mcp-echo","version":"1"}})");
}

int serve(int more_tools) {
  wire::FrameDecoder decoder(wire::Framing::lines, 32 << 20);
  std::string input(256 * 1024, '\0');
  for (ssize_t count = 0; (count = ::read(STDIN_FILENO, input.data(), input.size())) > 0;) {
    std::string output;
    for (std::string_view unread(input.data(), count); !unread.empty();) {
      const auto event = decoder.next(unread);
      const auto* const frame = std::get_if<wire::Frame>(&event);
      wire::Envelope message;
      if (!frame || wire::parse_envelope(frame->payload, {}, message) || !message.id.present()) continue;
      output += response_to(message, more_tools);
      output += '\n';
    }
    if (!output.empty() && ::write(STDOUT_FILENO, output.data(), output.size()) != std::ssize(output)) return 1;
  }
  return 0;
}

}  // namespace
}  // namespace plugboard::bench

int main(int argc, char** argv) { return plugboard::bench::serve(argc > 1 ? std::stoi(argv[1]) : 0); }
