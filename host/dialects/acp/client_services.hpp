#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "plugboard/dialects/acp/client.hpp"
#include "plugboard/dialects/acp/session_files.hpp"
#include "plugboard/dialects/acp/terminal.hpp"
#include "plugboard/process/worker.hpp"

namespace plugboard::dialects::acp {

// Serves one agent's `fs/*` and `terminal/*` requests. Its terminals die with it.
class ClientServices : public std::enable_shared_from_this<ClientServices> {
 public:
  ClientServices(EventLoop& loop, Offer offer, Client::Launcher launcher);

  // Sees each request to the agent, to learn what sessions there are. The result takes the place of `on_reply`.
  ReplyHandler follow(std::string_view method, std::string_view params, ReplyHandler on_reply);
  [[nodiscard]] bool offers(std::string_view method) const;
  void serve(std::string_view method, wire::JsonView params, const ReverseResponder& respond);

 private:
  struct Session {
    Folders folders;
    std::uint64_t last_use;
  };
  struct OwnedTerminal {
    std::optional<std::string> session_id;  // Until it is released.
    std::shared_ptr<Terminal> terminal;
  };

  struct FileRequest {
    std::function<std::string()> work;  // For the disk's thread.
    ReverseResponder respond;
    process::Claim memory;
  };

  ReplyHandler follow_opening(std::string_view method, wire::JsonView params, ReplyHandler on_reply);
  ReplyHandler follow_closing(const std::string& session_id, ReplyHandler on_reply);
  void open_session(const std::string& id, Folders folders);
  void end_session(const std::string& id);
  void release(const std::string& terminal_id);
  const Folders& folders_of(wire::JsonView session_id);

  void serve_file(std::string_view method, wire::JsonView params, const ReverseResponder& respond);
  void begin_file_request();
  void end_file_request(ReverseAnswer answer);
  std::string create_terminal(wire::JsonView params);
  void serve_terminal(std::string_view method, wire::JsonView params, const ReverseResponder& respond);

  EventLoop& loop_;
  Offer offer_;
  Client::Launcher launcher_;
  std::map<std::string, Session> sessions_;
  std::uint64_t uses_ = 0;
  std::map<std::string, OwnedTerminal> terminals_;
  std::uint64_t terminals_created_ = 0;
  // The first is at the disk. They go one at a time, so that no results pile up. A DiskQueue would not do: it
  // pauses the output of a process when it falls behind, and a Client has only a connection.
  std::deque<FileRequest> file_requests_;
  process::Worker disk_;
};

}  // namespace plugboard::dialects::acp
