#pragma once

#include <map>
#include <string>

#include "plugboard/schema/validator.hpp"
#include "plugboard/sdk/core.hpp"

namespace plugboard::sdk::mcp {

// A plugin's tools and their results, as each revision of MCP has them.
class Tools {
 public:
  // Throws std::invalid_argument for a tool that MCP cannot carry.
  explicit Tools(const Definition& definition);

  // A JSON array.
  [[nodiscard]] std::string list(std::string_view revision) const;

  struct Result {
    std::string content;  // JSON, as is `data`, which may be empty.
    std::string data;
    bool is_error;
    std::string problem = {};  // For the log: why the handler's own result could not be sent.
  };
  [[nodiscard]] Result result_of(const RegisteredTool& tool, const Ending& ending, std::string_view revision) const;

 private:
  const Definition& definition_;
  std::map<std::string, schema::Validator> output_schemas_;
};

}  // namespace plugboard::sdk::mcp
