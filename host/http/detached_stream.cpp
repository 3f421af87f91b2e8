#include <algorithm>

#include "plugboard/http/line_body.hpp"
#include "plugboard/http/representation.hpp"

namespace plugboard::http {
namespace {

// Line N, counted from 0, is event N. Only the last event may have a second line, which is "end".
class DetachedTurnBody final : public LineBody {
 public:
  DetachedTurnBody(EventLoop& loop, std::shared_ptr<runtime::DetachedTurn> turn, std::uint64_t after,
                   StreamFormat format)
      : LineBody(format),
        loop_(loop),
        turn_(std::move(turn)),
        watch_(turn_->watch([this] { wake(); })),
        passed_(after) {}

  bool read(std::string& out) override {
    if (passed_ < turn_->first_kept()) {
      append(out, gap_line(turn_->first_kept() - passed_), turn_->first_kept());
      passed_ = turn_->first_kept();
    }
    while (out.size() < kChunkBytes && has_unread()) {
      if (passed_ == turn_->count_events()) {
        ++passed_;
        append(out, kEndLine, passed_);
        break;
      }
      std::string lines;
      const runtime::TurnEvent& event = turn_->event(passed_);
      if (const std::size_t bytes = runtime::payload_bytes(event);
          bytes > kChunkBytes && !budget_->has_room_for(bytes)) {
        append_lines(lines, runtime::TurnEvent(runtime::Error{runtime::no_room_for_stream(*budget_)}));
        append(out, lines, passed_);
        return false;
      }
      append_lines(lines, event);
      append_counted(out, lines, passed_);
    }
    return has_unread() || !turn_->ending();
  }

  void when_ready(std::function<void()> on_ready) override {
    on_ready_ = std::move(on_ready);
    if (has_unread() || turn_->ending()) wake();
  }

 private:
  [[nodiscard]] bool has_unread() const { return passed_ < count_lines(*turn_); }
  void wake() {
    if (on_ready_) process::post(loop_, std::exchange(on_ready_, nullptr));
  }

  EventLoop& loop_;
  std::shared_ptr<process::MemoryBudget> budget_ = process::MemoryBudget::of(loop_);
  std::shared_ptr<runtime::DetachedTurn> turn_;
  std::shared_ptr<void> watch_;
  std::uint64_t passed_;  // The lines that the client has had, or has lost.
  std::function<void()> on_ready_;
};

}  // namespace

Response stream_response(EventLoop& loop, std::shared_ptr<runtime::DetachedTurn> turn, std::uint64_t after,
                         StreamFormat format) {
  // EventSource reconnects whenever a stream ends, until it gets this.
  if (format == StreamFormat::server_sent_events && turn->ending() && after >= count_lines(*turn))
    return {.status = 204, .headers = {{"Cache-Control", "no-store"}}};
  return LineBody::response(std::make_shared<DetachedTurnBody>(loop, std::move(turn), after, format));
}

}  // namespace plugboard::http
