#pragma once

#include <deque>

#include "plugboard/conformance/driver_probe.hpp"

namespace plugboard::conformance {

// An MCP client, told to start the mock server and use it. It is judged by their transcripts, and by its exit status.
class McpClientProbe final : public DriverProbe {
 public:
  // One process of the server. A client may start several.
  struct Connection {
    std::vector<const Message*> from_client = {};
    std::vector<const Message*> from_server = {};
    bool has_closed_stdin = false;
    std::optional<process::ExitStatus> server_exit = {};
    std::uintmax_t bytes_read = 0;
    std::size_t entries_read = 0;
  };
  enum class Eras { both, legacy };

  using DriverProbe::DriverProbe;

  // Starts the client. `handlers` are those of a mock's script, with commas between, and `more` its other members.
  void run(Eras eras, std::string_view handlers = "", std::string_view more = "");

  // Whether it comes to be, before the client exits or `limit` passes.
  bool happens_within(const std::function<bool()>& done, Duration limit);
  // These throw Interrupted if it does not happen.
  void wait_until(const std::function<bool()>& done, const std::string& what);
  const Message& await(std::string_view method);
  void await_first_message();
  // Waits for its exit or, if it stays, until it has been quiet for a while.
  void let_finish();

  // In the order of the connections.
  [[nodiscard]] std::vector<const Message*> all_sent(std::string_view method) const;
  [[nodiscard]] bool has_sent(std::string_view method) const { return !all_sent(method).empty(); }
  // To a request of the server's, by its id as JSON. Null if there is none so far.
  [[nodiscard]] const Message* answer(std::string_view id) const;
  [[nodiscard]] bool has_exited_with_zero() const { return exit() && exit()->code == 0; }
  [[nodiscard]] const std::deque<Connection>& connections() const { return connections_; }

  [[nodiscard]] bool is_opening() const override { return messages_.empty(); }
  transcript::Transcript transcript() override;

 private:
  void catch_up();
  void take(Connection& connection, const transcript::Entry& entry);
  void take_message(Connection& connection, std::string payload, bool is_from_client);

  transcript::Transcript transcript_{&run_context().suite.dialect};
  std::deque<Connection> connections_;
  std::deque<Message> messages_;
};

}  // namespace plugboard::conformance
