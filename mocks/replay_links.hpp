#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "plugboard/transcript/transcript.hpp"

namespace plugboard::mocks {

// Which entries of a transcript belong together, by their indexes.
struct Links {
  explicit Links(const std::vector<transcript::Entry>& entries);

  std::map<std::size_t, std::size_t> answer_to;  // For a request of either side.
  std::set<std::size_t> addressed;               // The plugin's messages that hold the id of their owner.
  // For all that the plugin said, and the host answered, in the course of one request of the host: that request.
  std::map<std::size_t, std::size_t> owner_of;
  // What the host wrote that is no message. Each owns the answers with the id null that follow it.
  std::vector<std::size_t> bad_inputs;

 private:
  void add_host_message(const wire::Envelope& message, std::size_t index);
  void add_plugin_message(const wire::Envelope& message, std::size_t index);

  std::map<std::string, std::size_t> hosts_requests_;  // By pairing key, as are the plugin's.
  std::map<std::string, std::size_t> plugins_requests_;
  std::map<std::string, std::size_t> by_topic_;
  std::set<std::size_t> open_;  // The host's requests.
};

}  // namespace plugboard::mocks
