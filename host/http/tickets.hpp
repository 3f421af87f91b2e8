#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "plugboard/process/event_loop.hpp"

// A ticket stands in for the token where a client can send no header, as with EventSource. It travels in a URL, which
// may be logged, so it opens only one path, and only for a short time. It is signed, and the server keeps none.
namespace plugboard::http {

inline constexpr std::chrono::seconds kTicketLife{60};

// Its time tells nothing of where the two differ.
bool equals_secret(std::string_view given, std::string_view secret);

// Nothing if `target` is no path. Its query does not count.
std::optional<std::string> make_ticket(std::string_view token, std::string_view target, Clock::time_point now);
// What is wrong with it, if anything.
std::optional<std::string> check_ticket(std::string_view ticket, std::string_view token, std::string_view target,
                                        Clock::time_point now);

}  // namespace plugboard::http
