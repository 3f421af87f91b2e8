#include "plugboard/rpc/large_input.hpp"

#include "plugboard/process/side_thread.hpp"

namespace plugboard::rpc {

LargeInput::LargeInput(wire::FrameDecoder decoder, wire::Frame frame, process::Hold hold)
    : buffer_(std::make_shared<const wire::FrameDecoder>(std::move(decoder))), frame_(frame), hold_(std::move(hold)) {}

void LargeInput::scan(const std::shared_ptr<LargeInput>& input, EventLoop& loop, const Protocol& protocol,
                      std::function<void()> on_ready) {
  const auto work = [protocol, kept = input->buffer_, frame = input->frame_] {
    Scanned scanned;
    scanned.finding = protocol.read(frame, scanned.message);
    if (!scanned.finding) scanned.result = scanned.message.result.raw();
    return std::optional(std::move(scanned));
  };
  const auto finish = [weak = std::weak_ptr(input), on_ready = std::move(on_ready)](std::optional<Scanned> scanned) {
    auto alive = weak.lock();
    if (!alive) return;
    alive->scanned_ = std::move(scanned);
    alive->is_ready_ = true;
    // Its hold must end when the connection lets go of it.
    alive.reset();
    on_ready();
  };
  process::side_thread_of(loop).run(work, finish,
                                    [finish](const std::exception_ptr& /*no_memory*/) { finish(std::nullopt); });
}

}  // namespace plugboard::rpc
