#include "plugboard/conformance/samples/schema.hpp"

#include <algorithm>
#include <ranges>
#include <string>

namespace plugboard::conformance {

using wire::JsonView;

void Schema::add(JsonView node, int depth) {
  constexpr int kDeepest = 8;
  constexpr std::size_t kMostParts = 32;
  if (depth > kDeepest || parts_.size() >= kMostParts) return;
  parts_.push_back(node);
  const auto [reference, all_of] = node.pick("$ref", "allOf");
  if (const std::string path = reference.string(); path.starts_with('#')) {
    JsonView target = root_;
    for (const auto key : std::views::split(path, '/') | std::views::drop(1))
      target = target[std::string_view(key.begin(), key.end())];
    add(target, depth + 1);
  }
  for (const JsonView part : all_of.elements()) add(part, depth + 1);
}

JsonView Schema::operator[](std::string_view keyword) const {
  for (const JsonView part : parts_) {
    if (const JsonView value = part[keyword]; value.present()) return value;
  }
  return {};
}

std::size_t Schema::count(std::string_view keyword, std::size_t otherwise) const {
  const auto value = (*this)[keyword].integer();
  return value && *value >= 0 ? static_cast<std::size_t>(*value) : otherwise;
}

std::vector<wire::JsonMember> Schema::properties() const {
  std::vector<wire::JsonMember> all;
  for (const JsonView part : parts_) std::ranges::copy(part["properties"].members(), std::back_inserter(all));
  return all;
}

std::vector<JsonView> Schema::required() const {
  std::vector<JsonView> all;
  for (const JsonView part : parts_) std::ranges::copy(part["required"].elements(), std::back_inserter(all));
  return all;
}

std::vector<Schema> Schema::branches() const {
  std::vector<Schema> all;
  for (std::size_t at = branched_parts_; at < parts_.size() && all.empty(); ++at) {
    const auto [any_of, one_of] = parts_[at].pick("anyOf", "oneOf");
    for (const JsonView branch : (any_of.present() ? any_of : one_of).elements()) {
      Schema& chosen = all.emplace_back(*this);
      chosen.branched_parts_ = at + 1;
      chosen.add(branch, 0);
    }
  }
  return all;
}

}  // namespace plugboard::conformance
