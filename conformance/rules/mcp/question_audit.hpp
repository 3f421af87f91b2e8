#pragma once

#include <string>

#include "plugboard/conformance/rules/mcp/findings.hpp"

// What a server asks of its client, in a request of its own or in an input_required result.
namespace plugboard::conformance::mcp {

// What the client's capabilities lack for this question. Empty if nothing.
std::string missing_capability(wire::JsonView capabilities, const std::string& method, wire::JsonView params);

// `carrier` is the message that holds the question, and `capabilities` are the client's.
void audit_question(const Audited& carrier, wire::JsonView capabilities, const std::string& method,
                    wire::JsonView params);
void audit_input_required(const Audited& response, const Message& request);

}  // namespace plugboard::conformance::mcp
