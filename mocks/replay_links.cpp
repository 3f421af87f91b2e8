#include "plugboard/mocks/replay_links.hpp"

#include <fmt/core.h>

#include "plugboard/dialects/mcp/protocol.hpp"
#include "plugboard/dialects/ora_ipc/tunnel_messages.hpp"

namespace plugboard::mocks {
namespace {

using transcript::Entry;
using transcript::innermost;
using transcript::Side;
using wire::Envelope;
using wire::JsonView;
using wire::MessageKind;
namespace mcp = dialects::mcp;

// Of an MCP request, or of the progress for one.
JsonView progress_token_of(const Envelope& message) {
  const JsonView holder = message.method.equals(mcp::kProgress) ? message.params : message.params["_meta"];
  return holder[mcp::meta::kProgressToken];
}

// What tells apart the messages of requests that overlap.
std::string topic_of(const Envelope& message) {
  const auto [session, context] = innermost(message).params.pick("sessionId", "context");
  if (const JsonView token = progress_token_of(message); token.present())
    return fmt::format("progress {}", token.raw());
  return session.is_string() ? session.string() : context["invoke_id"].string();
}

}  // namespace

Links::Links(const std::vector<Entry>& entries) {
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (entries[i].from == Side::host && entries[i].kind == Entry::Kind::bytes) bad_inputs.push_back(i);
    if (entries[i].kind != Entry::Kind::message) continue;
    if (entries[i].from == Side::host) {
      add_host_message(entries[i].envelope(), i);
    } else {
      add_plugin_message(entries[i].envelope(), i);
    }
  }
}

void Links::add_host_message(const Envelope& message, std::size_t index) {
  const MessageKind kind = innermost(message).kind();
  if (kind == MessageKind::request) {
    hosts_requests_[transcript::pairing_key(message)] = index;
    // A subscription stays open beside all else, and what is its own says so.
    if (!message.method.equals(mcp::kListen)) open_.insert(index);
    if (std::string topic = topic_of(message); !topic.empty()) {
      // A turn keeps its session's messages, though a shorter request comes meanwhile.
      const auto [earlier, is_new] = by_topic_.emplace(std::move(topic), index);
      if (!is_new && !open_.contains(earlier->second)) earlier->second = index;
    }
  } else if (kind == MessageKind::response) {
    const auto request = plugins_requests_.extract(transcript::pairing_key(message));
    if (!request) return;
    answer_to[request.mapped()] = index;
    if (const auto owner = owner_of.find(request.mapped()); owner != owner_of.end()) owner_of[index] = owner->second;
  }
}

void Links::add_plugin_message(const Envelope& message, std::size_t index) {
  const MessageKind kind = innermost(message).kind();
  if (kind == MessageKind::request) plugins_requests_[transcript::pairing_key(message)] = index;
  if (kind == MessageKind::response && message.id.is_null() && !bad_inputs.empty()) {
    owner_of[index] = bad_inputs.back();
  } else if (kind == MessageKind::response || message.method.equals(dialects::ora_ipc::kEvent)) {
    const std::string key = kind == MessageKind::response ? transcript::pairing_key(message)
                                                          : std::string(message.params["requestId"].raw());
    const auto request = hosts_requests_.find(key);
    if (request == hosts_requests_.end()) return;
    owner_of[index] = request->second;
    addressed.insert(index);
    if (kind == MessageKind::response && open_.contains(request->second)) {
      open_.erase(request->second);
      answer_to[request->second] = index;
    }
  } else if (const auto subscription =
                 hosts_requests_.find(std::string(message.params["_meta"][mcp::meta::kSubscription].raw()));
             subscription != hosts_requests_.end()) {
    owner_of[index] = subscription->second;
    addressed.insert(index);
  } else if (const auto topic = by_topic_.find(topic_of(message)); topic != by_topic_.end()) {
    if (!open_.contains(topic->second)) return;
    owner_of[index] = topic->second;
    if (message.method.equals(mcp::kProgress)) addressed.insert(index);
  } else if (open_.size() == 1) {
    owner_of[index] = *open_.begin();
  }
}

}  // namespace plugboard::mocks
