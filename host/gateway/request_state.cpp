#include "plugboard/gateway/request_state.hpp"

#include "plugboard/wire/encodings.hpp"

namespace plugboard::gateway {
namespace {

// The opening quote and a digest. If the server has a state, a colon and that follow, byte for byte.
constexpr std::size_t kMarkLength = 13;

std::string mark_of(const std::string& plugin_id) { return ('"' + wire::sha256(plugin_id)).substr(0, kMarkLength); }

}  // namespace

std::string state_for_client(const Request& request, const std::string& plugin_id, wire::JsonView own_state) {
  if (request.method() != mcp::kReadResource) return std::string(own_state.raw());
  return mark_of(plugin_id) + (own_state.is_string() ? ":" + std::string(own_state.raw().substr(1)) : "\"");
}

bool is_state_of(const std::string& plugin_id, wire::JsonView state) {
  return state.raw().starts_with(mark_of(plugin_id));
}

std::string state_for_server(const Request& request) {
  const std::string_view state = request.params()["requestState"].raw();
  if (request.method() != mcp::kReadResource) return std::string(state);
  const bool has_own = state.size() > kMarkLength && state[kMarkLength] == ':';
  return has_own ? '"' + std::string(state.substr(kMarkLength + 1)) : "";
}

}  // namespace plugboard::gateway
