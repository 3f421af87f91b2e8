#pragma once

#include <string>
#include <string_view>

#include "plugboard/http/exchange.hpp"

// CORS: what a browser must be told before it lets a page of another origin use this server.
namespace plugboard::http {

// An origin as an operator writes it, in the form in which browsers send it.
Result<std::string> read_origin(std::string_view text);

bool is_preflight(const Request& request);
Response answer_to_preflight(const Request& request);
// Lets a page of that origin read the response.
void share_with(std::string_view origin, Response& response);

}  // namespace plugboard::http
