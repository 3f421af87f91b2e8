#pragma once

#include <string>
#include <vector>

#include "plugboard/rpc/protocol.hpp"

namespace plugboard::rpc {

// A message of ours, as `encode_request` and its kin make it.
struct Draft {
  wire::MessageKind kind;
  std::string payload;
  std::size_t content_bytes;     // Of the caller's JSON, with which it ends: the params, result or error.
  std::size_t own_id_bytes = 0;  // Of a request, whose id is ours and so is sound.
};

struct Outgoing {
  std::string frame;
  std::vector<std::string> secrets;  // Each as JSON.
};

// Checks and frames it, on any thread.
Result<Outgoing> prepare(const Protocol& protocol, Draft&& draft, bool looks_for_secrets);

}  // namespace plugboard::rpc
