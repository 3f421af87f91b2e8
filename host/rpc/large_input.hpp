#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "plugboard/process/pipes.hpp"
#include "plugboard/rpc/protocol.hpp"

namespace plugboard::rpc {

// A large message of a peer's, which is scanned on the side thread.
class LargeInput {
 public:
  struct Scanned {
    wire::Envelope message;
    std::optional<wire::Finding> finding;
    std::string result;  // A copy, for whoever gets the reply.
  };

  // `frame` lies in the buffer of `decoder`. `hold` keeps later messages back for as long as this lives.
  LargeInput(wire::FrameDecoder decoder, wire::Frame frame, process::Hold hold);

  // `on_ready` comes on the loop, unless this is gone by then.
  static void scan(const std::shared_ptr<LargeInput>& input, EventLoop& loop, const Protocol& protocol,
                   std::function<void()> on_ready);
  // For one that cannot wait any longer.
  void give_up_scan() { is_ready_ = true; }

  [[nodiscard]] bool is_ready() const { return is_ready_; }
  [[nodiscard]] const wire::Frame& frame() const { return frame_; }
  // Nothing if the scan was given up, or had no memory.
  [[nodiscard]] std::optional<Scanned>& scanned() { return scanned_; }

 private:
  std::shared_ptr<const wire::FrameDecoder> buffer_;
  wire::Frame frame_;
  process::Hold hold_;
  std::optional<Scanned> scanned_;
  bool is_ready_ = false;
};

}  // namespace plugboard::rpc
