#pragma once

#include "plugboard/orca/tool.hpp"

// The forms of Orca's `check`, for the request's Run.
namespace plugboard::orca {

// Orca has no way to ask for fewer than its 50 messages.
inline constexpr std::size_t kMaxMailCharacters = 8 * 1024 * 1024;

// A `check` that takes mail, from before it is sent until its messages are acknowledged.
struct Check {
  std::string request_id;  // With it, Orca gives the same reply again.
  std::string terminal;
  Json ack = {};                 // The Delivery that it acknowledges, or null.
  Json receipt = {};             // Null until Orca's reply has come.
  std::size_t acknowledged = 0;  // How many of the receipt's messages the caller has dealt with.
};

Check new_check(const Request& request, const Json& ack = {});
Command command_for(const Request& request, const Check& check);
// What Orca has stored of its reply, or null if it took no mail: Orca does both in one step.
Json stored_receipt(const Request& request, const Check& check);

// These two take no mail, and give Orca's unread messages.
Json peek(const Request& request);
Json acknowledge_and_peek(const Request& request, const Json& delivery_id);

}  // namespace plugboard::orca
