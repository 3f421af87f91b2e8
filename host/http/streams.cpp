#include "plugboard/http/streams.hpp"

#include "plugboard/http/accept.hpp"
#include "plugboard/http/line_body.hpp"
#include "plugboard/http/representation.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::http {
namespace {

// Its lines are numbered from 1.
template <typename Event>
class CountedStreamBody final : public LineBody {
 public:
  using Appender = std::function<void(std::string& lines, const Event&)>;

  CountedStreamBody(std::shared_ptr<runtime::Stream<Event>> events, StreamFormat format, Appender append_event)
      : LineBody(format), events_(std::move(events)), append_event_(std::move(append_event)) {}

  bool read(std::string& out) override {
    std::string lines;
    while (out.size() < kChunkBytes) {
      if (const std::uint64_t dropped = events_->take_gap()) {
        last_id_ += dropped;
        append(out, gap_line(dropped), last_id_);
      }
      const auto event = events_->next();
      if (!event) break;
      lines.clear();
      append_event_(lines, *event);
      append_counted(out, lines, last_id_);
    }
    return !events_->finished();
  }

  void when_ready(std::function<void()> on_ready) override { events_->when_ready(std::move(on_ready)); }

 private:
  std::shared_ptr<runtime::Stream<Event>> events_;
  Appender append_event_;
  std::uint64_t last_id_ = 0;
};

// The id of a line is the stream's position after it.
class InstanceEventsBody final : public LineBody {
 public:
  InstanceEventsBody(std::shared_ptr<runtime::EventStream> events, StreamFormat format)
      : LineBody(format), events_(std::move(events)), replay_end_(events_ ? events_->end_position() : 0) {}

  bool read(std::string& out) override {
    std::string line;
    while (out.size() < kChunkBytes) {
      if (const std::uint64_t dropped = events_->take_gap()) append(out, gap_line(dropped), events_->position());
      const std::uint64_t before = events_->position();
      const auto event = events_->next();
      if (!event) break;
      // The first line has told of a later state.
      const bool is_replayed = before < events_->position() && events_->position() <= replay_end_;
      if (is_replayed && std::holds_alternative<runtime::StateChange>(*event)) continue;
      line.clear();
      append_lines(line, *event);
      // The error that cuts a stream off is this reader's own, and none of the instance's events.
      append(out, line, std::holds_alternative<runtime::Error>(*event) ? before : events_->position());
    }
    return !events_->finished();
  }

  void when_ready(std::function<void()> on_ready) override { events_->when_ready(std::move(on_ready)); }

 private:
  std::shared_ptr<runtime::EventStream> events_;
  std::uint64_t replay_end_;
};

}  // namespace

StreamFormat stream_format_for(const Request& request) {
  const std::string_view accept = request.header("Accept").value_or("");
  // A wildcard asks for neither.
  const double for_events = weight_of("text/event-stream", accept).value_or(0);
  const bool wants_events = for_events > 0 && for_events >= weight_of("application/x-ndjson", accept).value_or(0);
  return wants_events ? StreamFormat::server_sent_events : StreamFormat::ndjson;
}

Response stream_response(std::shared_ptr<runtime::TurnStream> events, StreamFormat format,
                         std::function<void(const runtime::TurnEvent&)> observe) {
  const auto append_event = [observe = std::move(observe)](std::string& lines, const runtime::TurnEvent& event) {
    if (observe) observe(event);
    append_lines(lines, event);
  };
  return LineBody::response(
      std::make_shared<CountedStreamBody<runtime::TurnEvent>>(std::move(events), format, append_event));
}

Response stream_response(std::shared_ptr<runtime::EventStream> events, StreamFormat format) {
  return LineBody::response(std::make_shared<InstanceEventsBody>(std::move(events), format));
}

Response stream_response(std::shared_ptr<runtime::Stream<std::string>> values, StreamFormat format) {
  const auto append_value = [](std::string& lines, const std::string& value) {
    lines += wire::is_valid_json(value) ? wire::compact(value) : wire::json_string(value);
    lines += '\n';
  };
  return LineBody::response(std::make_shared<CountedStreamBody<std::string>>(std::move(values), format, append_value));
}

}  // namespace plugboard::http
