#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "plugboard/dialects/mcp/settings.hpp"
#include "plugboard/schema/validator.hpp"
#include "plugboard/wire/json_members.hpp"

namespace plugboard::dialects::mcp {

inline constexpr std::size_t kMaxCatalogueBytes = 8 * 1024 * 1024;

// One of a tool's schemas. It is compiled when it is first needed.
class ToolSchema {
 public:
  explicit ToolSchema(wire::JsonView schema) : json_(schema.raw()) {}

  [[nodiscard]] bool is_declared() const { return !json_.empty(); }
  // Gives the mismatch. The first time that it cannot tell, it says why to `on_unchecked`.
  std::optional<std::string> find_mismatch(wire::JsonView value, std::string_view name,
                                           const std::function<void(const std::string&)>& on_unchecked);

 private:
  std::string json_;
  std::optional<schema::Validator> validator_;
  bool has_warned_ = false;
};

struct Tool {
  ToolSchema input;
  ToolSchema output;
  bool needs_task;
};

// A server's tools, from all pages of its list.
class Catalogue {
 public:
  // Gives what is wrong with the page, if that is something for which the official clients refuse the whole list.
  std::optional<std::string> add_page(wire::JsonView result, const Settings& settings);
  // After the last page.
  void finish();

  // Sorted by name. Of two tools of one name, the first counts.
  [[nodiscard]] const std::string& json() const { return json_; }
  // Null if there is none.
  [[nodiscard]] std::shared_ptr<Tool> find(const std::string& name) const;

 private:
  std::string json_ = "[]";
  std::map<std::string, std::string> listed_;  // Each tool's JSON, until it is finished.
  std::size_t listed_bytes_ = 0;
  std::map<std::string, std::shared_ptr<Tool>> tools_;
};

// What is wrong with the result of a call, apart from its tool's schema.
std::optional<std::string> find_fault_in_result(const wire::JsonMembers& result);

}  // namespace plugboard::dialects::mcp
