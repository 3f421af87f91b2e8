#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "plugboard/dialects/mcp/catalogue.hpp"
#include "plugboard/gateway/context.hpp"
#include "plugboard/gateway/mirrored_headers.hpp"
#include "plugboard/gateway/names.hpp"

namespace plugboard::gateway {

struct OfferedTool {
  std::string own_name;
  std::string definition;  // JSON, as the host has it.
  mcp::ToolSchema input;
  bool wraps_output;  // In the legacy era.
  std::vector<MirroredArgument> mirrored;
};

// Those of a plugin's tools that clients get, by the names that clients see.
class OfferedTools {
 public:
  using ByName = std::map<std::string, std::shared_ptr<OfferedTool>, std::less<>>;

  // Takes the host's catalogue. False if that is as it was.
  bool update(std::string catalogue, const Naming& naming, const Context& context);

  [[nodiscard]] const ByName& all() const { return tools_; }
  // Null if there is none.
  [[nodiscard]] std::shared_ptr<OfferedTool> find(std::string_view offered_name) const;
  // Of all its tools, offered or not.
  [[nodiscard]] std::vector<std::string> own_names() const;

 private:
  std::string catalogue_;
  ByName tools_;
};

}  // namespace plugboard::gateway
