#include "plugboard/rpc/redactor.hpp"

#include <algorithm>
#include <locale>
#include <vector>

#include "plugboard/wire/json_writer.hpp"

namespace plugboard::rpc {
namespace {

using wire::JsonView;

bool names_a_secret(std::string name) {
  constexpr std::string_view kEndings[] = {"token", "secret", "password",      "apikey",
                                           "_key",  "-key",   "authorization", "cookie"};
  std::use_facet<std::ctype<char>>(std::locale::classic()).tolower(name.data(), name.data() + name.size());
  return std::ranges::any_of(kEndings, [&](std::string_view ending) { return name.ends_with(ending); });
}

// The strings that are secret, in the order in which they stand.
void find_secrets(JsonView value, bool all_are_secret, std::vector<JsonView>& found) {
  if (value.is_string() && all_are_secret) found.push_back(value);
  for (const JsonView element : value.elements()) find_secrets(element, all_are_secret, found);
  // ACP lists variables and headers as {name, value}.
  const bool is_secret_pair = names_a_secret(value["name"].string());
  for (const auto& [key, member] : value.members()) {
    // An array of credentials is a manifest's declaration of them.
    const bool is_secret = member.is_string() ? names_a_secret(key.string()) || (is_secret_pair && key.equals("value"))
                                              : member.is_object() && key.equals("credentials");
    find_secrets(member, all_are_secret || is_secret, found);
  }
}

}  // namespace

void Redactor::learn_from(const process::Environment& environment) {
  // Shorter values are settings, such as "none", and would be hidden in ordinary text.
  constexpr std::size_t kShortestVariable = 8;
  for (const auto& [name, value] : environment) {
    if (value.size() >= kShortestVariable && names_a_secret(name)) log_->conceal_for_good(value);
  }
}

void Redactor::learn(JsonView secret) {
  if (!secret.is_string()) return;
  log_->conceal(secret.string());
  log_->conceal(std::string(secret.raw().substr(1, secret.raw().size() - 2)));
}

std::string Redactor::excerpt(std::string bytes) const {
  constexpr std::size_t kShortestPiece = 6;
  bytes = text(std::move(bytes));
  for (const std::string_view secret : log_->secrets().all()) {
    for (std::size_t size = std::min(secret.size(), bytes.size()); size >= kShortestPiece; --size) {
      if (bytes.starts_with(secret.substr(secret.size() - size))) bytes.replace(0, size, process::Secrets::kRedacted);
      if (bytes.ends_with(secret.substr(0, size)))
        bytes.replace(bytes.size() - size, size, process::Secrets::kRedacted);
    }
  }
  return bytes;
}

std::string Redactor::message(JsonView json) {
  std::vector<JsonView> found;
  find_secrets(json, false, found);
  // Replaced in place too, since a very short secret is not looked for elsewhere.
  std::string edited;
  const char* copied = json.raw().data();
  for (const JsonView secret : found) {
    learn(secret);
    edited.append(copied, secret.raw().data()).append(wire::json_string(process::Secrets::kRedacted));
    copied = secret.raw().data() + secret.raw().size();
  }
  edited.append(copied, json.raw().data() + json.raw().size());
  return wire::with_strings(JsonView(edited), [this](std::string text) { return log_->redacted(std::move(text)); });
}

}  // namespace plugboard::rpc
