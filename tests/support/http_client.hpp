#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace plugboard::test {

using Headers = std::map<std::string, std::string>;

struct Answer {
  int status = 0;
  std::string body;
  Headers headers;
};

// One blocking connection to a server on loopback.
class HttpClient {
 public:
  explicit HttpClient(std::uint16_t port);
  HttpClient(HttpClient&&) noexcept;
  ~HttpClient();

  void send_raw(const std::string& bytes);
  void send(const std::string& method, const std::string& target, const std::string& body = "", Headers headers = {});
  Answer receive();

  // For a streamed response: its head, then a line at a time as they come. Nothing at its end.
  Answer receive_head();
  std::optional<std::string> next_line();
  // The next line that holds `part`. Throws if the stream ends first.
  std::string line_with(const std::string& part);
  std::vector<std::string> remaining_lines();

  // Waits for the server to close the connection, and returns what came before that.
  std::string read_to_end();
  void stop_sending();
  void close();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace plugboard::test
