#pragma once

#include <map>
#include <memory>
#include <string>

#include "plugboard/gateway/client.hpp"

namespace plugboard::gateway {

// The sessions of legacy clients. Many a client leaves without a word, so one that is idle ends after a time, or when
// its place is needed.
class HttpSessions {
 public:
  explicit HttpSessions(const Context& context) : context_(context), timer_(context.loop()) {}

  // Gives its id. `bytes` is what the client has had the session keep.
  Result<std::string> add(std::shared_ptr<Client> client, std::size_t bytes);
  // Null if there is none. `is_work` is false for the rest of a handshake.
  std::shared_ptr<Client> use(std::string_view id, bool is_work);
  void end(std::string_view id);
  void end_all();
  // Only their streams and open questions, so that their calls can still be answered.
  void end_standing_streams();

 private:
  struct Entry {
    std::shared_ptr<Client> client;
    process::Claim memory;
    Clock::time_point last_used = Clock::now();
    bool has_worked = false;

    [[nodiscard]] bool is_busy() const { return client->count_open_requests() > 0 || client->standing_channel; }
  };

  bool end_one_that_is_idle();
  void end_expired();

  const Context& context_;
  std::map<std::string, Entry, std::less<>> entries_;
  std::size_t bytes_ = 0;
  process::Timer timer_;
};

}  // namespace plugboard::gateway
