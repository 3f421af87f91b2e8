#include "plugboard/rpc/redactor.hpp"

#include "plugboard/rpc/secret_members.hpp"
#include "plugboard/wire/byte_search.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::rpc {
namespace {

using process::kShortestLikelySecret;
using wire::JsonView;

// A key that is shorter is one of the protocol's, whatever secret it may equal.
constexpr std::size_t kShortestSecretKey = 16;

std::string text_of_scalar(JsonView value) { return value.is_string() ? value.string() : std::string(value.raw()); }

// The next string or number, and an empty view after the last.
JsonView next_scalar(const char* from, const char* end) {
  const char* const start = std::find_if(from, end, [](char c) { return c == '"' || c == '-' || wire::is_digit(c); });
  if (start == end) return {};
  if (*start == '"') return JsonView({start, wire::skip_string(start, end)});
  const std::string_view rest(start, end);
  return JsonView(rest.substr(0, rest.find_first_not_of("0123456789+-.eE")));
}

}  // namespace

void Redactor::learn_from(const process::Environment& environment) {
  for (const auto& [name, value] : environment) {
    if (value.size() >= kShortestLikelySecret && process::may_name_a_secret(name)) log_->conceal_for_good(value);
    // Such as the password in a DATABASE_URL.
    if (value.find('@') == std::string::npos) continue;
    for (const process::Span secret : process::find_named_secrets(value)) {
      if (secret.size() >= kShortestLikelySecret) log_->conceal_for_good(std::string(secret.in(value)));
    }
  }
}

void Redactor::learn_from_command(const std::vector<std::string>& words) {
  const auto keep = [this](std::string_view value) {
    if (value.size() >= kShortestLikelySecret) log_->conceal_for_good(std::string(value));
  };
  // A word may be a whole script, as after `sh -c`.
  std::string_view option;
  for (const std::string& word : words) {
    for (const process::Span secret : process::find_named_secrets(word)) keep(secret.in(word));
    const std::string_view name = std::string_view(word).substr(0, word.find_first_of("= "));
    const bool is_secret = process::may_name_a_secret(name);
    if (is_secret && word[name.size()] == '=' && word.find(' ') == std::string::npos)
      keep(word.substr(name.size() + 1));
    if (!option.empty() && !word.starts_with("--")) keep(word);
    option = is_secret && name == word && word.starts_with('-') ? name : "";
  }
}

void Redactor::learn_from_text(std::string_view bytes) {
  for (const process::Span secret : process::find_named_secrets(bytes, process::surely_names_a_secret)) {
    if (secret.size() >= kShortestLikelySecret) log_->conceal(std::string(secret.in(bytes)));
  }
}

void Redactor::learn_from_message(JsonView json) {
  if (!mentions_a_secret(json)) return;
  for (const SecretValue& secret : find_secret_members(json, process::surely_names_a_secret)) {
    if (text_of_scalar(secret.value).size() >= kShortestLikelySecret) learn(secret.value);
  }
}

void Redactor::learn(JsonView secret) {
  if (secret.is_string()) {
    const std::string text = secret.string();
    const std::string_view spelled = secret.raw().substr(1, secret.raw().size() - 2);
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
  for (const auto& [value, is_doubtful] : find_secret_members(json, process::may_name_a_secret)) {
    if (!is_doubtful || text_of_scalar(value).size() >= kShortestLikelySecret) learn(value);
  }
  return hidden(json);
}

std::string Redactor::hidden(JsonView json) const {
  // Replaced by their place too, since a very short secret is not looked for elsewhere.
  const std::vector<SecretValue> named = find_secret_members(json, process::may_name_a_secret);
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
    const std::size_t shortest = is_key ? kShortestSecretKey : scalar.is_string() ? 0 : kShortestLikelySecret;
    const std::string original = text_of_scalar(scalar);
    const std::string shown = original.size() < shortest ? original : text(original);
    edited += shown == original ? std::string(scalar.raw()) : wire::json_string(shown);
  }
  return edited.append(copied, end);
}

Failure Redactor::failure(Failure failure) {
  learn_from_message(JsonView(failure.rpc));
  failure.rpc = hidden(JsonView(failure.rpc));
  failure.details = hidden(JsonView(failure.details));
  failure.message = text(std::move(failure.message));
  return failure;
}

}  // namespace plugboard::rpc
