#pragma once

#include <map>
#include <string>
#include <vector>

#include "plugboard/sdk/plugin.hpp"

namespace plugboard::sdk {

struct RegisteredTool : Tool {
  Json schema;  // Of its arguments, in the WebCodex profile.

  // With the defaults filled in, and without optional ones that are null. Throws InvalidArguments.
  [[nodiscard]] Json checked(Json arguments) const;
  [[nodiscard]] Json as_webcodex_lists_it() const;
  [[nodiscard]] Json as_executa_lists_it() const;
};

// All that its author has said of a plugin.
struct Definition {
  Info info;
  std::map<std::string, RegisteredTool> tools = {};
  std::function<void(Context&)> activate = {};
  std::function<void()> deactivate = {};
  std::function<void(const InvalidArguments&)> refuse = {};

  // Throws std::invalid_argument.
  void add(Tool tool);
  // Null if there is none.
  [[nodiscard]] const RegisteredTool* find(const std::string& name) const;
  [[nodiscard]] Json webcodex_list() const;
};

}  // namespace plugboard::sdk
