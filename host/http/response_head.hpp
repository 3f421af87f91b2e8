#pragma once

#include <string>

#include "plugboard/http/exchange.hpp"

namespace plugboard::http {

// To copy such a body behind its head costs less than to hand the system two pieces.
inline constexpr std::size_t kLargestBodyInHead = 4096;

// Beast's number for HTTP/1.1. That for HTTP/1.0 is 10.
inline constexpr unsigned kHttp11 = 11;

std::string head_for(const Response& response, unsigned version, bool keep_alive);
bool has_line_end_in_head(const Response& response);
bool may_have_body(const Response& response);

}  // namespace plugboard::http
