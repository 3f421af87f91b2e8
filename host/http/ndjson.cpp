#include "plugboard/http/ndjson.hpp"

#include "plugboard/http/representation.hpp"

namespace plugboard::http {
namespace {

// What the client has not taken stays in the stream, whose limit then applies.
constexpr std::size_t kChunkBytes = 64 * 1024;

void note(const runtime::TurnEvent& event, const std::shared_ptr<Meter>& meter) {
  if (const auto* error = std::get_if<runtime::Error>(&event)) return meter->fail(error->failure);
  if (dialects::ends_turn(event)) meter->succeed();
}

template <typename Stream>
class Lines final : public BodySource {
 public:
  Lines(std::shared_ptr<Stream> events, std::shared_ptr<Meter> meter)
      : events_(std::move(events)), meter_(std::move(meter)) {}

  bool read(std::string& out) override {
    while (out.size() < kChunkBytes) {
      if (const std::uint64_t dropped = events_->take_gap()) out += gap_line(dropped);
      const auto event = events_->next();
      if (!event) break;
      if constexpr (std::is_same_v<Stream, runtime::TurnStream>) note(*event, meter_);
      append_lines(out, *event);
    }
    return !events_->finished();
  }

  void when_ready(std::function<void()> on_ready) override { events_->when_ready(std::move(on_ready)); }

 private:
  std::shared_ptr<Stream> events_;
  std::shared_ptr<Meter> meter_;  // Only a turn has one.
};

template <typename Stream>
Response as_lines(std::shared_ptr<Stream> events, std::shared_ptr<Meter> meter = nullptr) {
  return {.content_type = "application/x-ndjson",
          .stream = std::make_shared<Lines<Stream>>(std::move(events), std::move(meter))};
}

}  // namespace

Response ndjson_response(std::shared_ptr<runtime::TurnStream> events, std::shared_ptr<Meter> meter) {
  return as_lines(std::move(events), std::move(meter));
}

Response ndjson_response(std::shared_ptr<runtime::EventStream> events) { return as_lines(std::move(events)); }

}  // namespace plugboard::http
