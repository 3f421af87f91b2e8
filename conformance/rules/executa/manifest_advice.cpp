#include "plugboard/conformance/rules/executa/manifest_advice.hpp"

#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include "plugboard/dialects/manifest.hpp"

namespace plugboard::conformance::executa {

using wire::JsonView;

std::vector<wire::Finding> advice_on(JsonView manifest) {
  std::vector<wire::Finding> advice;
  const auto [name, description, version, tools, credentials] =
      manifest.pick("name", "description", "version", "tools", "credentials");
  if (name.string().empty()) advice.push_back({findings::kNoName, R"(the manifest's "name" is )" + describe(name)});
  if (description.string().empty())
    advice.push_back({findings::kNoDescription, R"(the manifest's "description" is )" + describe(description)});
  if (version.is_string() && !dialects::is_semantic_version(version.string()))
    advice.push_back({findings::kNotSemantic, R"(the manifest's "version" is )" + describe(version)});
  for (const JsonView tool : tools.elements()) {
    if ((tool["input_schema"].present() || tool["inputSchema"].present()) && tool["parameters"].elements().empty()) {
      advice.push_back({findings::kInputSchema,
                        fmt::format("the tool {} has a JSON Schema and no parameters", describe(tool["name"]))});
    }
    for (const JsonView parameter : tool["parameters"].elements()) {
      const std::string which =
          fmt::format("the parameter {} of {}", describe(parameter["name"]), describe(tool["name"]));
      if (parameter["type"].equals("array") && !parameter["items"]["type"].is_string() &&
          !parameter["items_type"].is_string()) {
        advice.push_back({findings::kUntypedItems, which + " is an array of no stated type"});
      }
      const auto is_secret_of_that_name = [&](JsonView credential) {
        return credential["sensitive"].raw() != "false" &&
               boost::iequals(credential["name"].string(), parameter["name"].string());
      };
      if (std::ranges::any_of(credentials.elements(), is_secret_of_that_name))
        advice.push_back({findings::kCredentialParameter, which + " is also declared as a credential"});
    }
  }
  return advice;
}

}  // namespace plugboard::conformance::executa
