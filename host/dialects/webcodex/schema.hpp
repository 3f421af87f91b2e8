#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "plugboard/wire/finding.hpp"
#include "plugboard/wire/json_view.hpp"

// The Runner's profile of JSON Schema: thirteen keywords, and no other.
namespace plugboard::dialects::webcodex {

enum class SchemaRole { input, output };

namespace findings {
inline constexpr std::string_view kInputSchemaInvalid = "tools/input-schema-valid";
inline constexpr std::string_view kOutputSchemaInvalid = "tools/output-schema-valid";
inline constexpr std::string_view kSchemaKeyword = "tools/schema-keywords";
inline constexpr std::string_view kSchemaBounds = "tools/schema-limits";
}  // namespace findings

// The first thing that keeps a tool's schema from being admitted. Its message starts with the place in the schema.
std::optional<wire::Finding> check_schema(const nlohmann::json& schema, SchemaRole role);

// The keys of a schema, at any depth, that are outside the profile, in the order written.
std::vector<wire::JsonView> find_foreign_keywords(wire::JsonView schema);

// The first way in which `value`, which is called `name`, fails an admitted schema. It quotes no value.
std::optional<std::string> find_mismatch(const nlohmann::json& schema, const nlohmann::json& value,
                                         const std::string& name);

}  // namespace plugboard::dialects::webcodex
