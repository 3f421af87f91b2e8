#include "plugboard/dialects/executa/credentials.hpp"

#include <fmt/core.h>

#include "plugboard/process/environment.hpp"
#include "plugboard/wire/byte_search.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::dialects::executa {

// Folding "a-b", "a.b" and "A_B" into one name would hand one plugin's secrets to another. So only the usual spelling
// gets the plain name, and any other byte is written as x and two hex digits.
std::string credential_variable(std::string_view plugin_id, std::string_view name) {
  std::string variable = "PLUGBOARD_CREDENTIAL_";
  for (std::size_t at = 0; at < plugin_id.size(); ++at) {
    const char c = plugin_id[at];
    const bool is_inner = at > 0 && at + 1 < plugin_id.size();
    if (c == '-' && is_inner && plugin_id[at - 1] != '-') {
      variable += '_';
    } else if (c >= 'a' && c <= 'z') {
      variable += static_cast<char>(c - 'a' + 'A');
    } else if (wire::is_digit(c)) {
      variable += c;
    } else {
      variable += fmt::format("x{:02X}", static_cast<unsigned char>(c));
    }
  }
  return variable.append("__").append(name);
}

std::map<std::string, std::string> credentials_for(std::string_view plugin_id, const std::vector<std::string>& declared,
                                                   wire::JsonView from_request) {
  std::map<std::string, std::string> all;
  for (const std::string& name : declared) {
    if (const auto stored = process::variable(credential_variable(plugin_id, name).c_str()))
      all[name] = wire::json_string(*stored);
  }
  for (const auto& [name, value] : from_request.members()) all[name.string()] = value.raw();
  return all;
}

}  // namespace plugboard::dialects::executa
