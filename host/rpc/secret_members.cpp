#include "plugboard/rpc/secret_members.hpp"

#include <algorithm>

#include "plugboard/wire/byte_search.hpp"

namespace plugboard::rpc {
namespace {

using process::Secrecy;
using wire::JsonView;

// Where a value stands.
enum class Place { plain, schema_properties, secret_member, inside_secret, credentials };

bool is_schema(JsonView value) {
  const auto keywords = value.pick("type", "description", "title", "$ref", "anyOf", "oneOf", "allOf", "enum");
  return std::ranges::any_of(keywords, &JsonView::present);
}

class MemberSearch {
 public:
  explicit MemberSearch(Secrecy least) : least_(least) {}

  void visit(JsonView value, Place place, Secrecy secrecy = Secrecy::none) {
    if (value.is_array()) {
      for (const JsonView element : value.elements()) visit(element, inside(place), secrecy);
    } else if (value.is_object()) {
      visit_members(value, place, secrecy);
    } else if (is_hidden(place) && (value.is_string() || value.is_number())) {
      found.push_back({value, place == Place::inside_secret || value.is_number(), secrecy});
    }
  }

  std::vector<SecretValue> found;

 private:
  static bool is_hidden(Place place) { return place != Place::plain && place != Place::schema_properties; }
  static Place inside(Place place) { return is_hidden(place) ? Place::inside_secret : Place::plain; }

  void visit_members(JsonView object, Place place, Secrecy outer) {
    // ACP lists variables and headers as {name, value}.
    const Secrecy of_pair = process::secrecy_of(object["name"].string());
    for (const auto& [key, member] : object.members()) {
      const std::string name = key.string();
      const Secrecy own = name == "value" ? of_pair : process::secrecy_of(name);
      const bool is_named = own >= least_;
      if (place == Place::credentials || (is_named && !(place == Place::schema_properties && is_schema(member)))) {
        visit(member, Place::secret_member, std::max(own, outer));
      } else if (is_hidden(place)) {
        visit(member, Place::inside_secret, outer);
      } else if (name == "credentials" && member.is_object() && place == Place::plain) {
        // An array of credentials is a manifest's declaration of them.
        visit(member, Place::credentials, Secrecy::sure);
      } else {
        const bool declares = name == "properties" || name == "$defs" || name == "definitions";
        visit(member, declares ? Place::schema_properties : Place::plain);
      }
    }
  }

  Secrecy least_;
};

}  // namespace

std::vector<SecretValue> find_secret_members(JsonView json, Secrecy least) {
  MemberSearch search(least);
  search.visit(json, Place::plain);
  return std::move(search.found);
}

bool mentions_a_secret(JsonView json) {
  constexpr int kMaxStrings = 1000;
  constexpr std::size_t kLongestName = 128;
  const char* const end = json.raw().data() + json.raw().size();
  const char* at = json.raw().data();
  for (int strings = 0; strings < kMaxStrings && (at = std::find(at, end, '"')) != end; ++strings) {
    const char* const start = std::exchange(at, wire::skip_string(at, end));
    const std::string_view text(start + 1, at - 1);
    if (text.size() <= kLongestName && (process::secrecy_of(text) >= Secrecy::likely || text == "credentials"))
      return true;
  }
  return false;
}

}  // namespace plugboard::rpc
