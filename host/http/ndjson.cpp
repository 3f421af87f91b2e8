#include "plugboard/http/ndjson.hpp"

#include "plugboard/http/representation.hpp"

namespace plugboard::http {
namespace {

// What the client has not taken stays in the stream, whose limit then applies.
constexpr std::size_t kChunkBytes = 64 * 1024;

template <typename Stream>
class Lines final : public BodySource {
 public:
  explicit Lines(std::shared_ptr<Stream> events) : events_(std::move(events)) {}

  bool read(std::string& out) override {
    while (out.size() < kChunkBytes) {
      const auto event = events_->next();
      if (!event) break;
      append_lines(out, *event);
    }
    return !events_->finished();
  }

  void when_ready(std::function<void()> on_ready) override { events_->when_ready(std::move(on_ready)); }

 private:
  std::shared_ptr<Stream> events_;
};

template <typename Stream>
Response as_lines(std::shared_ptr<Stream> events) {
  return {.content_type = "application/x-ndjson", .stream = std::make_shared<Lines<Stream>>(std::move(events))};
}

}  // namespace

Response ndjson_response(std::shared_ptr<runtime::TurnStream> events) { return as_lines(std::move(events)); }

Response ndjson_response(std::shared_ptr<runtime::EventStream> events) { return as_lines(std::move(events)); }

}  // namespace plugboard::http
