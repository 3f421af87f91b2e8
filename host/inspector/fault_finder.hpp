#pragma once

#include <optional>

#include "plugboard/pages/traffic_rows.hpp"
#include "plugboard/rpc/protocol.hpp"

namespace plugboard::inspector {

// Reads what one process of a plugin has written as its host does, to say where an entry of the traffic breaks the
// protocol.
class FaultFinder {
 public:
  std::optional<pages::Fault> take(const rpc::Protocol& protocol, const rpc::Traffic& entry);

 private:
  std::optional<pages::Fault> take_bytes(const rpc::Protocol& protocol, std::string_view bytes);

  // After a framing error, nothing can be said of the rest.
  bool has_lost_framing_ = false;
};

}  // namespace plugboard::inspector
