#pragma once

#include <memory>

#include "plugboard/http/exchange.hpp"
#include "plugboard/http/metrics.hpp"
#include "plugboard/runtime/events.hpp"

namespace plugboard::http {

// A response that sends each event of a stream as a line, as soon as it comes.
Response ndjson_response(std::shared_ptr<runtime::TurnStream> events, std::shared_ptr<Meter> meter);
Response ndjson_response(std::shared_ptr<runtime::EventStream> events);

}  // namespace plugboard::http
