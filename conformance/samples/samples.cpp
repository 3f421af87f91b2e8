#include "plugboard/conformance/samples/samples.hpp"

#include <algorithm>
#include <set>

#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance {
namespace {

using wire::JsonView;

// A schema may refer to itself, and may ask for any size.
constexpr int kDeepestSample = 12;
constexpr std::size_t kMostVisits = 5000;
constexpr std::size_t kLargestSample = 128 * 1024;
constexpr std::size_t kLongestArray = 1000;

// The first of each list, then the second of each, and so on, so that a cut at the end spares something of all.
Samples interleaved(const std::vector<Samples>& lists) {
  Samples all;
  for (std::size_t round = 0; round < kMostSamples && all.size() < 2 * kMostSamples; ++round) {
    for (const Samples& list : lists) {
      if (round < list.size()) all.push_back(list[round]);
    }
  }
  return all;
}

struct Property {
  std::string name;
  Samples samples;
  bool is_required;
  bool is_choice;  // Such as an action, which decides what the other members mean.
};

enum class Members { required, all };

// `varied` has `value`. Each other one of `members` has its plainest.
std::string object_of(const std::vector<Property>& properties, Members members, const Property* varied = nullptr,
                      std::string_view value = {}) {
  wire::ObjectWriter object;
  for (const Property& property : properties) {
    if (&property == varied) {
      object.json(property.name, value);
    } else if (property.is_required || (members == Members::all && !property.samples.empty())) {
      object.json(property.name, property.samples.front());
    }
  }
  return object.finish();
}

enum class Elements { repeated, distinct };

// It starts with `items[first]`. It is empty if it cannot have `count` such elements.
std::string array_of(const Samples& items, std::size_t count, Elements elements, std::size_t first = 0) {
  const bool are_distinct = elements == Elements::distinct;
  if (count > kLongestArray || (are_distinct && count > items.size())) return "[]";
  wire::ArrayWriter array;
  for (std::size_t i = 0; i < count; ++i) array.json(items[are_distinct ? (first + i) % items.size() : first]);
  return array.finish();
}

class Sampler {
 public:
  Samples samples(const Schema& schema, int depth) {
    if (depth > kDeepestSample || ++visits_ > kMostVisits) return {};
    Samples kept;
    std::set<std::string> seen;
    for (std::string& sample : candidates(schema, depth)) {
      if (kept.size() < kMostSamples && sample.size() <= kLargestSample && fits_bounds(schema, JsonView(sample)) &&
          seen.insert(sample).second) {
        kept.push_back(std::move(sample));
      }
    }
    return kept;
  }

 private:
  Samples candidates(const Schema& schema, int depth) {
    if (schema["const"].present()) return {wire::compact(schema["const"].raw())};
    Samples all;
    for (const JsonView choice : schema["enum"].elements()) all.push_back(wire::compact(choice.raw()));
    if (!all.empty()) return all;

    std::vector<Samples> lists;
    for (const Schema& branch : schema.branches()) lists.push_back(samples(branch, depth + 1));
    if (!lists.empty()) return interleaved(lists);

    for (const JsonView type : schema["type"].elements()) lists.push_back(of_type(schema, type.string(), depth));
    if (lists.empty()) lists.push_back(of_type(schema, schema["type"].string(), depth));
    // The author's own value is the likeliest to make a call succeed.
    if (schema["default"].has_value()) lists.insert(lists.begin(), {wire::compact(schema["default"].raw())});
    return interleaved(lists);
  }

  Samples of_type(const Schema& schema, const std::string& type, int depth) {
    if (type == "object" || (type.empty() && schema["properties"].present())) return objects(schema, depth);
    if (type == "array") return arrays(schema, depth);
    if (type == "integer" || type == "number") return number_samples(schema, type == "integer");
    if (type == "boolean") return {"false", "true"};
    return type == "null" ? Samples{"null"} : string_samples(schema);
  }

  Samples arrays(const Schema& schema, int depth) {
    const Samples items = samples(schema.child(schema["items"]), depth + 1);
    if (items.empty()) return {"[]"};
    const std::size_t least = std::max<std::size_t>(schema.count("minItems", 0), 1);
    const Elements usual = schema["uniqueItems"].is_true() ? Elements::distinct : Elements::repeated;
    Samples all{array_of(items, least, usual), "[]", array_of(items, least + 1, Elements::distinct)};
    for (std::size_t first = 1; first < items.size(); ++first) all.push_back(array_of(items, least, usual, first));
    all.push_back(array_of(items, schema.count("maxItems", 0), usual));
    return all;
  }

  std::vector<Property> properties_of(const Schema& schema, int depth) {
    std::set<std::string> required;
    for (const JsonView name : schema.required()) required.insert(name.string());
    const std::vector<wire::JsonMember> stated = schema.properties();
    const auto is_required = [&](const wire::JsonMember& member) { return required.contains(member.key.string()); };
    // A recursive optional member must not use up the visits that a required one needs.
    std::vector<wire::JsonMember> members;
    std::ranges::copy_if(stated, std::back_inserter(members), is_required);
    for (const JsonView name : schema.required()) members.push_back({name, {}});
    std::ranges::remove_copy_if(stated, std::back_inserter(members), is_required);

    std::vector<Property> properties;
    std::set<std::string> seen;
    for (const auto& [key, node] : members) {
      if (!seen.insert(key.string()).second) continue;
      const Schema member = schema.child(node);
      Samples values = samples(member, depth + 1);
      const auto suggested = sample_suggested_by(key.string(), member);
      if (suggested && fits_bounds(member, JsonView(*suggested))) values.insert(values.begin(), *suggested);
      properties.push_back(
          {key.string(), std::move(values), required.contains(key.string()), member["enum"].present()});
    }
    return properties;
  }

  Samples objects(const Schema& schema, int depth) {
    const std::vector<Property> properties = properties_of(schema, depth);
    for (const Property& property : properties) {
      if (property.is_required && property.samples.empty()) return {};
    }
    std::vector<Samples> variations;
    for (const Property& property : properties) {
      Samples& list = variations.emplace_back();
      for (const std::string& value : property.samples) {
        list.push_back(object_of(properties, Members::required, &property, value));
        if (property.is_choice) list.push_back(object_of(properties, Members::all, &property, value));
      }
    }
    Samples all{object_of(properties, Members::required), object_of(properties, Members::all)};
    std::ranges::move(interleaved(variations), std::back_inserter(all));
    // A nested object with no stated members is a free map.
    if (properties.empty() && depth > 0 && schema["additionalProperties"].raw() != "false") {
      for (const std::string& value : samples(schema.child(schema["additionalProperties"]), depth + 1))
        all.push_back(wire::ObjectWriter().json("key", value).finish());
    }
    return all;
  }

  std::size_t visits_ = 0;
};

}  // namespace

Samples samples_for(JsonView schema) { return Sampler().samples({schema, schema}, 0); }

}  // namespace plugboard::conformance
