#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>

#include "plugboard/wire/json_members.hpp"
#include "plugboard/wire/json_view.hpp"
#include "plugboard/wire/json_writer.hpp"

// What plugins give, in the shapes that a client's revision has. All strings here are JSON, unless they are named text.
namespace plugboard::gateway {

// An object that has begun with the members of `object`, less those named.
wire::ObjectWriter members_but(wire::JsonView object, std::initializer_list<std::string_view> left_out);
wire::ObjectWriter members_but(const wire::JsonMembers& object, std::initializer_list<std::string_view> left_out);

std::string text_block(std::string_view text);

// The URI under which a client can read one of the plugin's resources.
using UriMapper = std::function<std::string(std::string uri)>;
// A block of a type that the revision lacks becomes one that it has.
std::string block_for(std::string_view revision, wire::JsonView block, const UriMapper& offered_uri);

// The legacy era has only objects as structured output. Any other value, and its schema, go under "result".
bool needs_wrapping(wire::JsonView output_schema);
std::string wrapped_value(wire::JsonView value);

std::string tool_for(std::string_view revision, wire::JsonView tool, std::string_view offered_name);

// A server's error for a request of `method`, with a code that the revision knows.
std::string error_for(std::string_view revision, std::string_view method, wire::JsonView error);

}  // namespace plugboard::gateway
