#pragma once

#include <functional>
#include <memory>
#include <string>

#include "plugboard/http/exchange.hpp"
#include "plugboard/runtime/detached_turn.hpp"
#include "plugboard/runtime/events.hpp"

namespace plugboard::http {

enum class StreamFormat {
  ndjson,              // A line for each JSON value.
  server_sent_events,  // An event for each, with an id, and that line as its data.
};

// Server-sent events if its Accept names them, and does not prefer NDJSON.
StreamFormat stream_format_for(const Request& request);

// Each gives a response that sends a stream's events as they come, in the JSON of the REST API.
// `observe` sees each event on its way.
Response stream_response(std::shared_ptr<runtime::TurnStream> events, StreamFormat format,
                         std::function<void(const runtime::TurnEvent&)> observe = {});
Response stream_response(std::shared_ptr<runtime::EventStream> events, StreamFormat format);
// Leaves out its first `after` lines.
Response stream_response(EventLoop& loop, std::shared_ptr<runtime::DetachedTurn> turn, std::uint64_t after,
                         StreamFormat format);
// For JSON values of your own. A text that is not JSON is sent as a string.
Response stream_response(std::shared_ptr<runtime::Stream<std::string>> values, StreamFormat format);

}  // namespace plugboard::http
