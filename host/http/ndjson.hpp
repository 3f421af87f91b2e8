#pragma once

#include <memory>

#include "plugboard/http/exchange.hpp"
#include "plugboard/runtime/events.hpp"

namespace plugboard::http {

// A response that sends each event of a stream as a line, as soon as it comes.
Response ndjson_response(std::shared_ptr<runtime::TurnStream> events);
Response ndjson_response(std::shared_ptr<runtime::EventStream> events);

}  // namespace plugboard::http
