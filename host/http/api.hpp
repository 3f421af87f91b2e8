#pragma once

#include <memory>
#include <string>
#include <vector>

#include "plugboard/http/exchange.hpp"
#include "plugboard/http/metrics.hpp"

namespace plugboard::http {

// Answers one request of the REST API.
void handle_api_request(runtime::Host& host, Metrics& metrics, const Request& request,
                        const std::shared_ptr<Responder>& responder);

// Each as "METHOD /path".
std::vector<std::string> api_routes();

}  // namespace plugboard::http
