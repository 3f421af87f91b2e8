#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "plugboard/gateway/gateway.hpp"
#include "plugboard/process/pipes.hpp"
#include "plugboard/process/self.hpp"
#include "plugboard/wire/framing.hpp"

namespace plugboard::gateway {

// Serves one client, a message on each line.
class StdioEndpoint {
 public:
  StdioEndpoint(Gateway& gateway, process::ProtocolStreams streams);
  StdioEndpoint(const StdioEndpoint&) = delete;
  StdioEndpoint& operator=(const StdioEndpoint&) = delete;
  ~StdioEndpoint();

  // No more requests will come.
  [[nodiscard]] bool has_ended() const { return has_ended_; }
  // Why, unless the input has simply ended.
  [[nodiscard]] const std::optional<std::string>& problem() const { return problem_; }
  [[nodiscard]] bool has_open_requests() const { return client_->count_open_requests() > 0; }
  [[nodiscard]] bool has_unsent_output() const;

 private:
  class Output;

  void feed(std::string_view bytes);
  void receive(std::string_view line);
  void end_input();

  Gateway& gateway_;
  std::shared_ptr<Client> client_;
  std::shared_ptr<Output> output_;
  wire::FrameDecoder decoder_;
  process::Reader input_;
  process::Hold pause_;
  bool has_ended_ = false;
  std::optional<std::string> problem_;
};

}  // namespace plugboard::gateway
