#pragma once

#include <map>
#include <string>
#include <vector>

#include "plugboard/sdk/plugin.hpp"

namespace plugboard::sdk {

struct RegisteredTool : Tool {
  Json schema;  // Of its arguments. It has an object as its "properties".

  // With the defaults filled in, and without optional ones that are null. Throws InvalidArguments.
  [[nodiscard]] Json checked(Json arguments) const;
  // These two, and `webcodex_list`, are defined with the code that serves their dialect.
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

  // Throws std::invalid_argument for what is wrong in every dialect.
  void add(Tool tool);
  // Null if there is none.
  [[nodiscard]] const RegisteredTool* find(const std::string& name) const;
  [[nodiscard]] Json webcodex_list() const;
};

}  // namespace plugboard::sdk
