#include "gateway/clients.hpp"

#include <fmt/core.h>

#include "plugboard/dialects/mcp/protocol.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::test {
namespace {

Words gateway_command(const DataFolder& data, const Words& arguments) {
  return concat({program("plugboard"), "mcp", "--data-dir", data.path().string(), "--log-level=warning"}, arguments);
}

}  // namespace

std::string Persona::request(int id, const std::string& method, const std::string& params) const {
  const std::string meta = dialects::mcp::modern_meta(capabilities);
  const std::string whole =
      revision == kModern ? dialects::mcp::with_meta(wire::JsonView(params), wire::JsonView(meta)) : params;
  return wire::encode_request(std::to_string(id), method, wire::compact(whole));
}

std::string Persona::handshake() const { return dialects::mcp::initialize_params(revision, capabilities); }

std::string call_params(const std::string& tool, const std::string& arguments, const std::string& more) {
  return fmt::format(R"({{"name":{},"arguments":{}{}}})", wire::json_string(tool), arguments, more);
}

Words tool_names(const std::string& response) { return each_of(at(response, "result.tools"), "name"); }

std::string failure_in(const std::string& response) {
  if (at(response, "result.isError") != "true") return "no failure: " + response;
  const std::string facts = at(response, "result._meta.plugboard/failure");
  return text_at(facts, "code") + " " + text_at(facts, "outcome");
}

StdioClient::StdioClient(const DataFolder& data, const Words& arguments, Persona given)
    : persona(std::move(given)), gateway(gateway_command(data, arguments)) {
  if (persona.revision == kModern) return;
  EXPECT_EQ(text_at(ask("initialize", persona.handshake()), "result.protocolVersion"), persona.revision);
  gateway.write(wire::encode_notification("notifications/initialized", "") + "\n");
}

StdioClient::~StdioClient() {
  gateway.close_stdin();
  EXPECT_EQ(gateway.wait().code, 0) << gateway.err;
}

int StdioClient::send(const std::string& method, const std::string& params) {
  gateway.write(persona.request(++last_id_, method, params) + "\n");
  return last_id_;
}

std::string StdioClient::response_to(int id) {
  const std::string start = fmt::format(R"({{"jsonrpc":"2.0","id":{},")", id);
  // The gateway's own requests have ids too.
  const auto has = [&](const std::string& member) { return contains(gateway.out, start + member); };
  gateway.wait_until([&] { return has("result") || has("error"); }, start);
  return take(start + (has("result") ? "result" : "error"));
}

std::string StdioClient::take(const std::string& part) {
  std::string& out = gateway.out;
  gateway.wait_until([&] { return out.find('\n', out.find(part)) != std::string::npos; }, part);
  const std::size_t start = out.rfind('\n', out.find(part)) + 1;
  const std::string line = out.substr(start, out.find('\n', start) - start);
  out.erase(start, line.size() + 1);
  return line;
}

void StdioClient::answer(const std::string& question, const std::string& result) {
  gateway.write(wire::encode_result(at(question, "id"), result) + "\n");
}

void StdioClient::cancel(int id) {
  gateway.write(wire::encode_notification("notifications/cancelled", fmt::format(R"({{"requestId":{}}})", id)) + "\n");
}

WebClient::WebClient(std::uint16_t port, Persona persona) : port_(port), persona_(std::move(persona)) {
  if (persona_.revision == kModern) return;
  Answer opened = send("initialize", persona_.handshake()).receive();
  session = opened.headers["Mcp-Session-Id"];
  if (session.empty()) throw std::runtime_error(opened.body);
}

HttpClient WebClient::post(const std::string& body, Headers headers) const {
  headers.merge(Headers{{"Content-Type", "application/json"},
                        {"Accept", "application/json, text/event-stream"},
                        {"MCP-Protocol-Version", persona_.revision},
                        {"Mcp-Session-Id", session}});
  std::erase_if(headers, [](const auto& header) { return header.second.empty(); });
  HttpClient client(port_);
  client.send("POST", "/mcp", body, headers);
  return client;
}

HttpClient WebClient::send(const std::string& method, const std::string& params, Headers headers, int id) const {
  if (persona_.revision == kModern)
    headers.merge(Headers{{"Mcp-Method", method}, {"Mcp-Name", text_at(params, "name") + text_at(params, "uri")}});
  return post(persona_.request(id, method, params), headers);
}

HttpClient WebClient::open(const std::string& method, const std::string& params) const {
  HttpClient stream = send(method, params);
  EXPECT_EQ(stream.receive_head().headers["Content-Type"], "text/event-stream");
  return stream;
}

HttpClient WebClient::open_standing_stream() const {
  HttpClient stream(port_);
  stream.send("GET", "/mcp", "", {{"Mcp-Session-Id", session}, {"Accept", "text/event-stream"}});
  EXPECT_EQ(stream.receive_head().status, 200);
  return stream;
}

std::string WebClient::ask(const std::string& method, const std::string& params) const {
  return send(method, params, {{"Accept", "application/json"}}, 99).receive().body;
}

int WebClient::end_session() const {
  HttpClient client(port_);
  client.send("DELETE", "/mcp", "", {{"Mcp-Session-Id", session}});
  return client.receive().status;
}

std::string event_with(HttpClient& stream, const std::string& part) {
  const std::string line = stream.line_with(part);
  return line.substr(line.find('{'));
}

}  // namespace plugboard::test
