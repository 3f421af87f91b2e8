#pragma once

#include <string>
#include <vector>

#include "plugboard/conformance/rules/mcp/findings.hpp"

// What a server says of its tools, and what they give.
namespace plugboard::conformance::mcp {

// Whether it is 1 to `longest` of A-Z a-z 0-9 _ . -
bool is_plain_name(const std::string& name, std::size_t longest);

// `earlier` has the tools of the pages before this one.
void audit_tool_page(const Audited& page, const std::vector<wire::JsonView>& earlier);
// What is legal, and yet refused by some client or model. In portability.cpp.
void audit_portability(const Audited& page, std::size_t earlier_tools);

// `output_schema` may be absent.
void audit_call_result(const Audited& response, const std::string& tool, wire::JsonView output_schema);
void audit_call_error(const Audited& response, const std::string& tool);

}  // namespace plugboard::conformance::mcp
