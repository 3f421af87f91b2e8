#pragma once

#include "plugboard/orca/tool.hpp"

// A Run's mail, of which a Delivery comes again until the caller acknowledges it. An older Orca does that itself. A
// current one acknowledges a Delivery as it gives it, so the plugin keeps it on disk instead.
namespace plugboard::orca {

Json peek_at_mail(const Request& request);
Json receive_delivery(const Request& request);
Json acknowledge_delivery(const Request& request);

}  // namespace plugboard::orca
