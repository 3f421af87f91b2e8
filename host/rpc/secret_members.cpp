#include "plugboard/rpc/secret_members.hpp"

#include <algorithm>

#include "plugboard/wire/byte_block.hpp"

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

// `text` is all that stands before a quote.
[[gnu::noinline]] bool ends_with_secret_name(std::string_view text) {
  constexpr std::size_t kLongestName = 128;
  const std::string_view last = process::last_bytes(text, kLongestName + 1);
  const std::size_t opening = last.rfind('"');
  return opening != std::string_view::npos && process::secrecy_of(last.substr(opening + 1)) >= Secrecy::likely;
}

// It need not tell which quotes close a string, since no letter stands before any other.
bool mentions_a_secret(std::string_view json) {
  constexpr int kMaxStrings = 1000;
  const auto is_letter = [](auto byte) { return decltype(byte)((byte | 0x20) - 'a') < 26; };
  std::uint64_t first_follows_letter = 0;
  int seen = 0;
  for (std::size_t start = 0; start < json.size() && seen < kMaxStrings; start += wire::kBlockBytes) {
    const wire::BlockOfText block(json, start);
    const std::uint64_t letters = block.where(is_letter);
    const std::uint64_t after_letter = letters << 1 | std::exchange(first_follows_letter, letters >> 63);
    for (std::uint64_t left = block.where(wire::IsQuote()) & after_letter; left != 0; left &= left - 1, ++seen) {
      const std::string_view before(json.data(), start + static_cast<std::size_t>(std::countr_zero(left)));
      if (process::may_be_secret_name(before) ? ends_with_secret_name(before) : before.ends_with(R"("credentials)"))
        return true;
    }
  }
  return false;
}

}  // namespace

std::vector<SecretValue> find_secret_members(JsonView json, Secrecy least) {
  MemberSearch search(least);
  search.visit(json, Place::plain);
  return std::move(search.found);
}

std::vector<JsonView> find_evident_secrets(JsonView json) {
  constexpr std::size_t kShortestWithVagueName = 16;
  std::vector<JsonView> evident;
  if (!mentions_a_secret(json.raw())) return evident;
  const std::vector<SecretValue> found = find_secret_members(json, Secrecy::likely);
  for (const SecretValue& secret : std::span(found).first(std::min(found.size(), kMaxLearnedAtOnce))) {
    const std::string text = text_of_scalar(secret.value);
    const bool is_sure = secret.secrecy == Secrecy::sure;
    // As in {"password": ["This field is required."]}.
    const bool is_prose = (secret.is_doubtful || !is_sure) && text.find(' ') != std::string::npos;
    if (!is_prose && text.size() >= (is_sure ? process::kShortestLikelySecret : kShortestWithVagueName))
      evident.push_back(secret.value);
  }
  return evident;
}

std::string text_of_scalar(JsonView value) { return value.is_string() ? value.string() : std::string(value.raw()); }

}  // namespace plugboard::rpc
