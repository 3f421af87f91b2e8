#include "plugboard/gateway/offered_tools.hpp"

#include <fmt/core.h>

#include "plugboard/gateway/shapes.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::gateway {

bool OfferedTools::update(std::string catalogue, const Naming& naming, const Context& context) {
  if (catalogue == catalogue_) return false;
  catalogue_ = std::move(catalogue);
  tools_.clear();
  for (const wire::JsonView tool : wire::JsonView(catalogue_).elements()) {
    const auto [name, input, output, execution] = tool.pick("name", "inputSchema", "outputSchema", "execution");
    const std::string own_name = name.string();
    if (!naming.is_chosen(own_name)) continue;
    const std::string offered_name = naming.offered_name(own_name);
    if (execution["taskSupport"].equals("required")) {
      context.warn(fmt::format("the tool {} is not offered: it runs only as a task", offered_name));
    } else if (const auto other = find(offered_name)) {
      context.warn(fmt::format("the tool {} is not offered: {} has its name, {}", wire::quote(own_name),
                               wire::quote(other->own_name), offered_name));
    } else {
      tools_[offered_name] =
          std::make_shared<OfferedTool>(OfferedTool{own_name, std::string(tool.raw()), mcp::ToolSchema(input),
                                                    needs_wrapping(output), mirrored_arguments(input)});
    }
  }
  return true;
}

std::shared_ptr<OfferedTool> OfferedTools::find(std::string_view offered_name) const {
  const auto found = tools_.find(offered_name);
  return found == tools_.end() ? nullptr : found->second;
}

std::vector<std::string> OfferedTools::own_names() const {
  std::vector<std::string> names;
  for (const wire::JsonView tool : wire::JsonView(catalogue_).elements()) names.push_back(tool["name"].string());
  return names;
}

}  // namespace plugboard::gateway
