// Calls the tool "echo" of an MCP server with 64 calls in flight, and prints how many a second are answered.
//   bench-mcp-driver PARAMETER COMMAND...
// PARAMETER is what that tool calls its text. Each answer must have the text in it.
#include <chrono>
#include <iostream>

#include <fmt/core.h>

#include "plugboard/wire/framing.hpp"
#include "posix/bare_child.hpp"

namespace plugboard::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kInFlight = 64;
constexpr std::string_view kText = "The quick brown fox jumps over the lazy dog";

class Driver {
 public:
  Driver(std::string_view parameter, std::vector<std::string> command)
      : server_(std::move(command)),
        params_(fmt::format(R"({{"name":"echo","arguments":{{"{}":"{}"}}}})", parameter, kText)) {
    server_.write(wire::encode_request("0", "initialize",
                                       R"({"protocolVersion":"2025-11-25","capabilities":{},)"
                                       R"("clientInfo":{"name":"bench","version":"1"}})") +
                  '\n');
    while (read_replies("protocolVersion") == 0) {
    }
    server_.write(wire::encode_notification("notifications/initialized", "") + '\n');
    send_calls(kInFlight);
  }

  double calls_a_second(Clock::duration length) {
    const auto start = Clock::now();
    int answered = 0;
    while (Clock::now() - start < length) {
      const int replies = read_replies(kText);
      answered += replies;
      send_calls(replies);
    }
    return answered / std::chrono::duration<double>(Clock::now() - start).count();
  }

  void await_open_calls() {
    for (int open = kInFlight; open > 0;) open -= read_replies(kText);
  }

 private:
  void send_calls(int count) {
    std::string lines;
    for (; count > 0; --count) {
      lines += wire::encode_request(std::to_string(++last_id_), "tools/call", params_);
      lines += '\n';
    }
    if (!lines.empty()) server_.write(lines);
  }

  // Gives the number of replies in one read.
  int read_replies(std::string_view expected) {
    int replies = 0;
    for (std::string_view bytes = server_.read(); !bytes.empty();) {
      const auto event = decoder_.next(bytes);
      const auto* const frame = std::get_if<wire::Frame>(&event);
      if (!frame) continue;
      wire::Envelope message;
      const bool is_valid = !wire::parse_envelope(frame->payload, {}, message);
      if (is_valid && message.method.present()) continue;
      if (!is_valid || message.result.raw().find(expected) == std::string_view::npos)
        throw std::runtime_error(fmt::format("a wrong reply: {}", frame->payload));
      ++replies;
    }
    return replies;
  }

  BareChild server_;
  std::string params_;
  wire::FrameDecoder decoder_{wire::Framing::lines, 1 << 20};
  std::uint64_t last_id_ = 0;
};

}  // namespace
}  // namespace plugboard::bench

int main(int argc, char** argv) {
  using namespace std::chrono_literals;
  if (argc < 3) return 2;
  plugboard::bench::Driver driver(argv[1], {argv + 2, argv + argc});
  driver.calls_a_second(1500ms);  // Node compiles what runs often.
  std::cout << driver.calls_a_second(600ms) << '\n';
  driver.await_open_calls();
}
