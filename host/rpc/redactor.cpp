#include "plugboard/rpc/redactor.hpp"

#include <algorithm>

#include "plugboard/rpc/secret_members.hpp"
#include "plugboard/wire/byte_search.hpp"
#include "plugboard/wire/json_string.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::rpc {
namespace {

using process::kShortestLikelySecret;
using process::Secrecy;
using wire::JsonView;

// A key that is shorter is one of the protocol's, whatever secret it may equal.
constexpr std::size_t kShortestSecretKey = 16;

// The next string or number, and an empty view after the last.
JsonView next_scalar(const char* from, const char* end) {
  const char* const start = std::find_if(from, end, [](char c) { return c == '"' || c == '-' || wire::is_digit(c); });
  if (start == end) return {};
  if (*start == '"') return JsonView({start, wire::skip_string(start, end)});
  const std::string_view rest(start, end);
  return JsonView(rest.substr(0, rest.find_first_not_of("0123456789+-.eE")));
}

// A scalar whose text is shorter is not searched for secrets.
std::size_t shortest_to_search(JsonView scalar, bool is_key) {
  if (is_key) return kShortestSecretKey;
  return scalar.is_string() ? 0 : kShortestLikelySecret;
}

}  // namespace

void Redactor::keep_for_good(std::string_view value) {
  if (value.size() >= kShortestLikelySecret) log_->conceal_for_good(std::string(value));
}

void Redactor::learn_from(const process::Environment& environment) {
  for (const auto& [name, value] : environment) {
    if (process::secrecy_of(name) != Secrecy::none) keep_for_good(value);
    // Such as the password in a DATABASE_URL.
    if (value.find('@') == std::string::npos) continue;
    for (const process::Span secret : process::find_named_secrets(value)) keep_for_good(secret.in(value));
  }
}

void Redactor::learn_from_command(const std::vector<std::string>& words) {
  // A word may be a whole script, as after `sh -c`.
  std::vector<std::string> parts;
  for (const std::string& word : words) {
    for (const process::Span secret : process::find_named_secrets(word)) keep_for_good(secret.in(word));
    for (const process::Span part : process::parts_of(word, process::kWhiteSpace)) parts.emplace_back(part.in(word));
  }
  for (std::size_t i = 0; i + 1 < parts.size(); ++i) {
    const bool is_secret_option = parts[i].starts_with('-') && process::secrecy_of(parts[i]) >= Secrecy::likely;
    if (is_secret_option && parts[i + 1].find_first_of("-$\"'") != 0) keep_for_good(parts[i + 1]);
  }
}

void Redactor::learn_from_text(std::string_view bytes) {
  for (const process::Span secret : process::find_named_secrets(bytes, Secrecy::sure)) {
    if (secret.size() >= kShortestLikelySecret) log_->conceal(std::string(secret.in(bytes)));
  }
}

void Redactor::learn_from_message(JsonView json) {
  for (const JsonView secret : find_evident_secrets(json)) learn(secret);
}

void Redactor::learn(JsonView secret) {
  if (secret.is_string()) {
    const std::string text = secret.string();
    const std::string_view spelled = wire::string_body(secret.raw());
    log_->conceal(text);
    if (spelled != text) log_->conceal(std::string(spelled));
  } else if (secret.is_number()) {
    log_->conceal(std::string(secret.raw()));
  }
  const auto learn_part = [this](JsonView part) {
    if (text_of_scalar(part).size() >= kShortestLikelySecret) learn(part);
  };
  for (const JsonView element : secret.elements()) learn_part(element);
  for (const auto& [key, member] : secret.members()) learn_part(member);
}

std::string Redactor::message(JsonView json) {
  // Unlikely names too, since a transcript is to be shared, and a replay expects of an old one that they were hidden.
  const std::vector<SecretValue> found = find_secret_members(json, Secrecy::unlikely);
  for (const SecretValue& secret : std::span(found).first(std::min(found.size(), kMaxLearnedAtOnce))) {
    if (!secret.is_doubtful || text_of_scalar(secret.value).size() >= kShortestLikelySecret) learn(secret.value);
  }
  return hidden(json, found);
}

std::string Redactor::hidden(JsonView json, const std::vector<SecretValue>& named) const {
  // Replaced by their place too, since a very short secret is not looked for elsewhere.
  auto next_named = named.begin();
  const char* const end = json.raw().data() + json.raw().size();
  const char* copied = json.raw().data();
  std::string edited;
  for (JsonView scalar = next_scalar(copied, end); scalar.present(); scalar = next_scalar(copied, end)) {
    edited.append(copied, scalar.raw().data());
    copied = scalar.raw().data() + scalar.raw().size();
    if (next_named != named.end() && next_named->value.raw().data() == scalar.raw().data()) {
      ++next_named;
      edited += wire::json_string(process::Secrets::kRedacted);
      continue;
    }
    const char* const after = wire::skip_space(copied, end);
    const bool is_key = after != end && *after == ':';
    const std::string original = text_of_scalar(scalar);
    const std::string shown = original.size() < shortest_to_search(scalar, is_key) ? original : text(original);
    edited += shown == original ? std::string(scalar.raw()) : wire::json_string(shown);
  }
  return edited.append(copied, end);
}

Failure Redactor::failure(Failure failure) {
  learn_from_message(JsonView(failure.rpc));
  const auto shown = [this](JsonView json) { return hidden(json, find_secret_members(json, Secrecy::likely)); };
  failure.rpc = shown(JsonView(failure.rpc));
  failure.details = shown(JsonView(failure.details));
  failure.message = text(std::move(failure.message));
  return failure;
}

}  // namespace plugboard::rpc
