#pragma once

#include <optional>
#include <string>

#include <nlohmann/json_fwd.hpp>

namespace plugboard::wire {

// The first way in which `value`, which is called `name`, fails a JSON Schema. It quotes no value.
//
// `schema` may be any JSON. Only the keywords that docs/sdk-cpp.md lists are enforced, and one whose own value has the
// wrong type is passed over.
std::optional<std::string> find_mismatch(const nlohmann::json& schema, const nlohmann::json& value,
                                         const std::string& name);

// The name of an object's member, for messages.
std::string member_of(const std::string& name, const std::string& key);

}  // namespace plugboard::wire
