#include "plugboard/http/streams.hpp"

#include "plugboard/http/representation.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::http {
namespace {

// What the client has not taken stays in the stream, whose limit then applies.
constexpr std::size_t kChunkBytes = 64 * 1024;

void append_as_events(std::string& out, std::string_view lines) {
  while (!lines.empty()) {
    const std::size_t size = lines.find('\n') + 1;
    out.append("data: ").append(lines.substr(0, size)).append("\n");
    lines.remove_prefix(size);
  }
}

template <typename Event>
class StreamBody final : public BodySource {
 public:
  using Appender = std::function<void(std::string& lines, const Event&)>;

  StreamBody(std::shared_ptr<runtime::Stream<Event>> events, StreamFormat format, Appender append)
      : events_(std::move(events)), format_(format), append_(std::move(append)) {}

  bool read(std::string& out) override {
    std::string lines;
    while (lines.size() < kChunkBytes) {
      if (const std::uint64_t dropped = events_->take_gap()) lines += gap_line(dropped);
      const auto event = events_->next();
      if (!event) break;
      append_(lines, *event);
    }
    if (format_ == StreamFormat::ndjson) {
      out += lines;
    } else {
      append_as_events(out, lines);
    }
    return !events_->finished();
  }

  void when_ready(std::function<void()> on_ready) override { events_->when_ready(std::move(on_ready)); }
  [[nodiscard]] std::string_view filler() const override { return format_ == StreamFormat::ndjson ? " " : "\n"; }

 private:
  std::shared_ptr<runtime::Stream<Event>> events_;
  StreamFormat format_;
  Appender append_;
};

template <typename Event>
Response respond_with(std::shared_ptr<runtime::Stream<Event>> events, StreamFormat format,
                      typename StreamBody<Event>::Appender append) {
  return {.content_type = format == StreamFormat::ndjson ? "application/x-ndjson" : "text/event-stream",
          .stream = std::make_shared<StreamBody<Event>>(std::move(events), format, std::move(append))};
}

}  // namespace

Response stream_response(std::shared_ptr<runtime::TurnStream> events, StreamFormat format,
                         std::function<void(const runtime::TurnEvent&)> observe) {
  return respond_with(std::move(events), format,
                      [observe = std::move(observe)](std::string& lines, const runtime::TurnEvent& event) {
                        if (observe) observe(event);
                        append_lines(lines, event);
                      });
}

Response stream_response(std::shared_ptr<runtime::EventStream> events, StreamFormat format) {
  return respond_with(std::move(events), format,
                      [](std::string& lines, const runtime::InstanceEvent& event) { append_lines(lines, event); });
}

Response stream_response(std::shared_ptr<runtime::Stream<std::string>> values, StreamFormat format) {
  return respond_with(std::move(values), format, [](std::string& lines, const std::string& value) {
    lines += wire::is_valid_json(value) ? wire::compact(value) : wire::json_string(value);
    lines += '\n';
  });
}

}  // namespace plugboard::http
