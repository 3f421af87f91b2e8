#pragma once

#include <memory>

#include "plugboard/http/exchange.hpp"
#include "plugboard/runtime/host.hpp"

namespace plugboard::http {

// Answers one request of the REST API.
void handle_api_request(runtime::Host& host, const Request& request, const std::shared_ptr<Responder>& responder);

}  // namespace plugboard::http
