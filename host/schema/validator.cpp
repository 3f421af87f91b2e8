#include "plugboard/schema/validator.hpp"

#include <cmath>

#include <fmt/core.h>

#include "plugboard/schema/bounded_jsoncons.hpp"
#include "plugboard/schema/plain_schema.hpp"
#include "plugboard/wire/scanner.hpp"
#include "plugboard/wire/schema.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::schema {
namespace {

namespace jsonschema = jsoncons::jsonschema;
using wire::JsonView;
using Kind = Judgement::Kind;
using CompiledSchema = jsonschema::json_schema<Json>;

// What jsoncons calls a schema that has no "$id".
constexpr std::string_view kDefaultAddress = "https://jsoncons.com";

// A message of jsoncons's, which may quote any amount of the schema.
std::string shortened(std::string_view message) {
  if (message.starts_with(kDefaultAddress)) message.remove_prefix(kDefaultAddress.size());
  return wire::printable(message, 200);
}

// Not by jsoncons's parser, which refuses half of a surrogate pair.
Json to_tree(JsonView value) {
  if (value.is_string()) return {value.string()};
  if (value.is_boolean()) return {value.is_true()};
  if (const auto integer = value.integer()) return {*integer};
  if (value.is_number() && value.raw().find_first_of(".eE") == std::string_view::npos)
    return {value.raw(), jsoncons::semantic_tag::bigint};
  if (value.is_number()) return {value.number().value_or(value.raw().starts_with('-') ? -HUGE_VAL : HUGE_VAL)};
  if (value.is_array()) {
    Json array(jsoncons::json_array_arg);
    for (const JsonView element : value.elements()) array.push_back(to_tree(element));
    return array;
  }
  if (!value.is_object()) return Json::null();
  // In the order of their keys, each is added at the end.
  std::map<std::string, JsonView> members;
  for (const auto& [key, member] : value.members()) members[key.string()] = member;
  Json object(jsoncons::json_object_arg);
  for (const auto& [key, member] : members) object.insert_or_assign(key, to_tree(member));
  return object;
}

// The name that jsoncons has for a schema's draft, however the schema spells it. Empty for an unknown one.
std::string draft_of(JsonView schema) {
  using Version = jsonschema::schema_version;
  if (!schema["$schema"].is_string()) return Version::draft202012();
  const auto bare = [](const std::string& uri) {
    const std::string rest = uri.substr(uri.find(':') + 1);
    return rest.substr(0, rest.find('#'));
  };
  for (const std::string& draft :
       {Version::draft202012(), Version::draft201909(), Version::draft7(), Version::draft6(), Version::draft4()}) {
    if (bare(draft) == bare(schema["$schema"].string())) return draft;
  }
  return "";
}

struct Unsupported {
  std::string reason;
};

// Throws Unsupported, or another exception for a schema that is wrong.
CompiledSchema compile(JsonView schema) {
  if (schema.raw().size() > kMaxSchemaBytes)
    throw Unsupported{fmt::format("the schema is over {} KiB", kMaxSchemaBytes / 1024)};
  const std::string draft = draft_of(schema);
  if (draft.empty()) throw Unsupported{fmt::format("the schema's draft {} is unknown", describe(schema["$schema"]))};
  Json tree = to_tree(schema);
  if (tree.contains("$schema")) tree["$schema"] = draft;
  // jsoncons also asks for what it misses in the schema itself, by its address.
  const jsoncons::uri own(schema["$id"].is_string() ? schema["$id"].string() : std::string(kDefaultAddress));
  const auto refuse_to_fetch = [&own](const jsoncons::uri& uri) -> Json {
    if (uri.base() == own.base())
      throw std::runtime_error(fmt::format(R"(its "$ref" to #{} leads nowhere)", uri.fragment()));
    throw Unsupported{R"(the schema has a "$ref" to another document, which is never fetched)"};
  };
  return jsonschema::make_json_schema(std::move(tree), refuse_to_fetch);
}

std::string place_of(const jsonschema::validation_message& found, std::string_view name) {
  std::string place(name);
  for (const std::string& step : found.instance_location()) place = wire::member_of(place, step);
  return place;
}

std::string describe_mismatch(const jsonschema::validation_message& found, std::string_view name) {
  const std::string place = place_of(found, name);
  const std::string& keyword = found.keyword();
  // jsoncons's own words for these quote the value.
  if (keyword == "pattern" || keyword == "enum" || keyword == "multipleOf")
    return fmt::format(R"({} does not fit its "{}")", place, keyword);
  return fmt::format("{}: {}", place, shortened(found.message()));
}

std::optional<jsonschema::validation_message> first_failure(const CompiledSchema& schema, const Json& value) {
  std::optional<jsonschema::validation_message> failure;
  schema.validate(value, [&](const jsonschema::validation_message& found) {
    const jsonschema::validation_message* inner = &found;
    // Its one detail says more than that a part of an allOf has failed.
    while (inner->keyword() == "allOf" && !inner->details().empty()) inner = &inner->details().front();
    if (!failure) failure = *inner;
    return jsonschema::walk_result::abort;
  });
  return failure;
}

Judgement mismatch_at(const jsonschema::validation_message& found, std::string message) {
  const auto& location = found.instance_location();
  return {Kind::mismatch, std::move(message), {location.begin(), location.end()}};
}

std::optional<Judgement> find_mismatch(const CompiledSchema& schema, const Json& value, std::string_view name) {
  const auto failure = first_failure(schema, value);
  return failure ? std::optional(mismatch_at(*failure, describe_mismatch(*failure, name))) : std::nullopt;
}

// Of a map of schemas, jsoncons says only that one is wrong. So each of them is tried alone.
std::optional<Judgement> find_fault(const CompiledSchema& meta_schema, const Json& schema, std::string_view name) {
  const auto failure = first_failure(meta_schema, schema);
  if (!failure) return std::nullopt;
  const std::string place = place_of(*failure, name);
  Judgement fault = mismatch_at(*failure, describe_mismatch(*failure, name));
  if (place.ends_with(".type") && failure->keyword() == "anyOf")
    fault.message = place + " must be string, number, integer, boolean, object, array or null, or a list of these";
  // Without its first letter, the word fits both "properties" and "patternProperties".
  const bool is_map = place.ends_with("roperties") || place.ends_with(".$defs") || place.ends_with(".definitions");
  if (!is_map || failure->keyword() != "additionalProperties") return fault;
  for (const auto& member : jsoncons::jsonpointer::get(schema, failure->instance_location()).object_range()) {
    auto inner = find_fault(meta_schema, member.value(), wire::member_of(place, member.key()));
    if (!inner) continue;
    fault.path.emplace_back(member.key());
    inner->path.insert(inner->path.begin(), fault.path.begin(), fault.path.end());
    return inner;
  }
  return fault;
}

Judgement judge(const CompiledSchema& schema, JsonView value, std::string_view name, TimeLimit limit,
                decltype(find_mismatch)& find = find_mismatch) {
  if (value.raw().size() > kMaxValueBytes)
    return {Kind::unchecked, fmt::format("it is over {} KiB", kMaxValueBytes / 1024)};
  const Json tree = to_tree(value);
  budget = {std::chrono::steady_clock::now() + limit};
  try {
    auto mismatch = find(schema, tree, name);
    if (!mismatch) return {};
    // It counts only if it does not hang on the guess.
    budget.guess = false;
    if (budget.has_guessed && !first_failure(schema, tree))
      return {Kind::unchecked, "the schema has a pattern that cannot be matched in linear time"};
    return std::move(*mismatch);
  } catch (const GaveUp& gave_up) {
    return {Kind::unchecked, gave_up.reason};
  } catch (const std::exception& error) {
    return {Kind::unchecked, shortened(error.what())};
  }
}

const CompiledSchema& meta_schema(const std::string& draft) {
  // Patterns are compiled at their first use, so threads cannot share one.
  thread_local std::map<std::string, CompiledSchema> by_draft;
  auto found = by_draft.find(draft);
  if (found != by_draft.end()) return found->second;
  CompiledSchema compiled = jsonschema::make_json_schema(jsonschema::meta_resolver<Json>(jsoncons::uri(draft)));
  return by_draft.emplace(draft, std::move(compiled)).first->second;
}

}  // namespace

JsonView Judgement::part_of(JsonView whole) const {
  JsonView part = whole;
  for (const std::string& step : path) {
    const std::vector<JsonView> elements = part.elements();
    const auto index = static_cast<std::size_t>(wire::view_if_valid(step).integer().value_or(-1));
    const JsonView inner = index < elements.size() ? elements[index] : part[step];
    if (!inner.present()) break;
    part = inner;
  }
  return part;
}

struct Validator::Compiled {
  CompiledSchema schema;
  PlainSchema plain;
};

Validator::Validator(JsonView schema) {
  try {
    compiled_ = std::make_shared<const Compiled>(Compiled{compile(schema), PlainSchema(schema)});
  } catch (const Unsupported& unsupported) {
    obstacle_ = unsupported.reason;
  } catch (const std::exception& error) {
    obstacle_ = "the schema is not valid: " + shortened(error.what());
  }
}

Judgement Validator::check(JsonView value, std::string_view name, TimeLimit limit) const {
  if (compiled_ && value.raw().size() <= kMaxValueBytes && compiled_->plain.surely_fits(value)) return {};
  return check_in_full(value, name, limit);
}

Judgement Validator::check_in_full(JsonView value, std::string_view name, TimeLimit limit) const {
  if (!compiled_) return {Kind::unchecked, obstacle_};
  return judge(compiled_->schema, value, name, limit);
}

Judgement check_schema(JsonView schema, std::string_view name, TimeLimit limit) {
  if (const std::string draft = draft_of(schema); !draft.empty()) {
    Judgement judgement = judge(meta_schema(draft), schema, name, limit, find_fault);
    if (judgement.kind != Kind::fits) return judgement;
  }
  try {
    compile(schema);
    return {};
  } catch (const Unsupported& unsupported) {
    return {Kind::unchecked, unsupported.reason};
  } catch (const std::exception& error) {
    return {Kind::mismatch, fmt::format("{}: {}", name, shortened(error.what()))};
  }
}

}  // namespace plugboard::schema
