#pragma once

#include "plugboard/conformance/probe.hpp"
#include "plugboard/dialects/webcodex/catalogue.hpp"

namespace plugboard::conformance::webcodex {

// The tools of a `tools/list` result that can be called, whatever else is wrong with it.
struct Listing {
  dialects::webcodex::Catalogue catalogue;  // Without the parts that the Runner would refuse.
  std::string tools = "[]";                 // {name, inputSchema}, as the plugin wrote them.
};

// The Runner stops at the first fault. This records one of each kind.
Listing read_listing(Probe& plugin, const Message& response);

}  // namespace plugboard::conformance::webcodex
