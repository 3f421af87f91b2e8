#include "plugboard/mocks/replay_counterparts.hpp"

#include <map>

#include <fmt/core.h>

#include "plugboard/wire/encodings.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::mocks {
namespace {

using transcript::Entry;
using transcript::innermost;
using wire::Envelope;
using wire::JsonView;

// One text for all spellings of a value: member order, white space and escapes make no difference.
void append_canonical(std::string& out, JsonView value) {
  if (value.is_string()) return wire::append_json_string(out, value.string());
  if (!value.is_array() && !value.is_object()) {
    out += value.raw();
    return;
  }
  out += value.raw().front();
  std::map<std::string, JsonView> members;
  for (const auto& [key, member] : value.members()) members[key.string()] = member;
  for (const auto& [key, member] : members) {
    wire::append_json_string(out, key);
    append_canonical(out, member);
    out += ',';
  }
  for (const JsonView element : value.elements()) {
    append_canonical(out, element);
    out += ',';
  }
  out += value.raw().back();
}

std::string signature(const Envelope& message) {
  if (innermost(message).kind() == wire::MessageKind::response) return "response " + transcript::pairing_key(message);
  return fmt::format("{} {} {}", message.method.string(), innermost(message).method.string(),
                     message.params["message"]["method"].string());
}

}  // namespace

Counterparts::Counterparts(const dialects::Dialect& dialect) : form_(dialect.tool_call) {
  redactor_.learn_from(process::own_environment());
}

void Counterparts::add(const Envelope& recorded, std::size_t index) {
  if (!is_tool_call(recorded)) by_key_[signature(recorded)].indexes.push_back(index);
  if (innermost(recorded).kind() != wire::MessageKind::response) prefer(recorded, index);
}

void Counterparts::prefer(const Envelope& recorded, std::size_t index) {
  const std::string key = exact_key(recorded);
  by_key_[key].indexes.push_back(index);
  // A transcript of an earlier release may show what is now hidden, so it is also known by its redacted form.
  const Entry redacted{transcript::Side::host, Entry::Kind::message, rpc::Redactor().message(recorded.whole)};
  if (const std::string other = exact_key(redacted.envelope()); other != key) by_key_[other].indexes.push_back(index);
}

std::optional<std::size_t> Counterparts::take(const Envelope& live) {
  // The record has no secrets, so a message may be the same only once its own are hidden too.
  const Entry redacted{transcript::Side::host, Entry::Kind::message, redactor_.message(live.whole)};
  if (const auto same = take_first(exact_key(live))) return same;
  if (const auto same = take_first(exact_key(redacted.envelope()))) return same;
  return is_tool_call(live) ? std::nullopt : take_first(signature(live));
}

std::string Counterparts::describe(const Envelope& request) const {
  if (!is_tool_call(request)) return wire::quote(innermost(request).method.string());
  return fmt::format("call of the tool {} with the arguments {}", wire::describe(request.params[form_->name_member]),
                     wire::printable(request.params["arguments"].raw_or("{}"), 200));
}

bool Counterparts::is_tool_call(const Envelope& message) const { return form_ && message.method.equals(form_->method); }

std::string Counterparts::exact_key(const Envelope& message) const {
  JsonView input = innermost(message).params;
  std::string text = signature(message) + '\n';
  if (is_tool_call(message)) {
    append_canonical(text, input[form_->name_member]);
    input = input["arguments"];
  }
  append_canonical(text, input.has_value() ? input : JsonView("{}"));
  return wire::sha256(text);
}

std::optional<std::size_t> Counterparts::take_first(const std::string& key) {
  const auto found = by_key_.find(key);
  if (found == by_key_.end()) return std::nullopt;
  auto& [indexes, next] = found->second;
  while (next < indexes.size()) {
    const std::size_t index = indexes[next++];
    // An entry is under several keys, so it may have been taken under another.
    const bool was_free = taken_.insert(index).second;
    if (was_free) return index;
  }
  return std::nullopt;
}

}  // namespace plugboard::mocks
