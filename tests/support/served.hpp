#pragma once

#include <optional>
#include <string>

#include "support/harness.hpp"
#include "support/http_client.hpp"

namespace plugboard::test {

// A test against the shipped `plugboard serve`, which must exit cleanly at its end.
class Served : public ::testing::Test {
 protected:
  // Optional: the first request starts a server with the defaults.
  void serve(const Words& options = {}, const process::Environment& environment = {});
  // The same with a whole command of the test's own.
  void launch(const Words& argv, const process::Environment& environment = {});
  // It must exit cleanly. Another may then be started.
  void stop_server();
  void TearDown() override;

  HttpClient connect();
  // Holds the answer to the OpenAPI description.
  Answer exchange(const std::string& method, const std::string& target, const std::string& body = "",
                  const Headers& headers = {});
  // Paths start after /api/plugins.
  Answer get(const std::string& path, const Headers& headers = {});
  Answer post(const std::string& path, const std::string& body = "", const Headers& headers = {});
  // For a stream, with its head already read.
  HttpClient begin_get(const std::string& path, const Headers& headers = {});
  // Sends a request, and leaves its answer to be read.
  HttpClient begin_post(const std::string& path, const std::string& body);

  // Returns "/<instance id>", for the start of a path.
  std::string start(const std::string& plugin_id, bool lazy = false);
  std::string start_lazily(const std::string& plugin_id) { return start(plugin_id, /*lazy=*/true); }
  // For a start that may fail.
  Answer try_start(const std::string& plugin_id);
  Answer reload(const std::string& plugin_id);
  Answer invoke(const std::string& instance, const std::string& method, const std::string& params = "{}");
  Answer call(const std::string& instance, const std::string& tool, const std::string& arguments = "{}");
  HttpClient events(const std::string& instance);
  // The instance's entry in the list, or "".
  std::string listed(const std::string& instance);
  int pid_of(const std::string& instance);
  // Its log, as JSON.
  std::string logs(const std::string& instance);

  std::string new_session(const std::string& instance);
  // With its head already read.
  HttpClient prompt(const std::string& instance, const std::string& session, const std::string& text);
  Answer cancel_turn(const std::string& instance, const std::string& session);
  Answer answer_permission(const std::string& instance, const std::string& session, const std::string& permission_id,
                           const std::string& option_id);

  // Asks the server for something again and again until this holds. Throws if it never does.
  void wait_until(const std::function<bool()>& holds);
  // The same for the sum of a metric's samples, by its name after "plugboard_".
  void wait_for_metric(const std::string& name, const std::function<bool(std::size_t)>& holds);
  void wait_for_metric(const std::string& name, std::size_t expected);

  DataFolder data;
  Words launcher;  // What stands in front of the server's command.
  std::optional<Program> server;
  std::uint16_t port = 0;
};

// What the agent said in these lines of a prompt's stream.
std::string spoken(const std::vector<std::string>& lines);

// An error reply in brief: "STATUS code outcome".
std::string summary(const Answer& answer);

}  // namespace plugboard::test
