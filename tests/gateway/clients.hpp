#pragma once

#include <string>

#include "support/served.hpp"

// MCP clients for the gateway's tests. All strings of messages are JSON.
namespace plugboard::test {

inline const std::string kModern = "2026-07-28";
inline const std::string kLegacy = "2025-11-25";

// What a client has said of itself, which decides the form of its requests.
struct Persona {
  std::string revision = kModern;
  std::string capabilities = "{}";

  [[nodiscard]] std::string request(int id, const std::string& method, const std::string& params) const;
  [[nodiscard]] std::string handshake() const;
};

// `more` are further members, each after a comma.
std::string call_params(const std::string& tool, const std::string& arguments = "{}", const std::string& more = "");
Words tool_names(const std::string& response);
// A tool's failure in brief: "code outcome".
std::string failure_in(const std::string& response);

// A client of its own `plugboard mcp`, which must exit cleanly at its end.
class StdioClient {
 public:
  StdioClient(const DataFolder& data, const Words& arguments, Persona given = {});
  StdioClient(const StdioClient&) = delete;
  StdioClient& operator=(const StdioClient&) = delete;
  ~StdioClient();

  // Gives the request's id.
  int send(const std::string& method, const std::string& params = "{}");
  std::string response_to(int id);
  std::string ask(const std::string& method, const std::string& params = "{}") {
    return response_to(send(method, params));
  }
  std::string call(const std::string& tool, const std::string& arguments = "{}") {
    return ask("tools/call", call_params(tool, arguments));
  }
  // Takes the first message that has `part` out of `gateway.out`, waiting for it.
  std::string take(const std::string& part);
  void answer(const std::string& question, const std::string& result);
  void cancel(int id);

  Persona persona;
  Program gateway;

 private:
  int last_id_ = 0;
};

// A client of /mcp. A legacy one opens its session at once. Each request has the id 1, unless another is given.
class WebClient {
 public:
  explicit WebClient(std::uint16_t port, Persona persona = {});

  // An empty value in `headers` takes that header away.
  [[nodiscard]] HttpClient post(const std::string& body, Headers headers = {}) const;
  [[nodiscard]] HttpClient send(const std::string& method, const std::string& params = "{}", Headers headers = {},
                                int id = 1) const;
  // With its head already read.
  [[nodiscard]] HttpClient open(const std::string& method, const std::string& params) const;
  [[nodiscard]] HttpClient open_standing_stream() const;
  [[nodiscard]] std::string ask(const std::string& method, const std::string& params = "{}") const;
  [[nodiscard]] std::string call(const std::string& tool, const std::string& arguments = "{}") const {
    return ask("tools/call", call_params(tool, arguments));
  }
  [[nodiscard]] int end_session() const;

  std::string session;

 private:
  std::uint16_t port_;
  Persona persona_;
};

// The next event of a stream that has `part`.
std::string event_with(HttpClient& stream, const std::string& part);

}  // namespace plugboard::test
