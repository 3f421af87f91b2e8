#pragma once

#include <optional>
#include <string_view>

// What is wrong with the machine is never the plugin's fault. These read the signs of it in a plugin's own words.
namespace plugboard::conformance {

// What an error or a log says is missing, in words that follow "it needs": a login, a service, or a program.
std::optional<std::string_view> machine_trouble(std::string_view text);
// Whether an error says that the plugin is made for another version of the protocol.
bool refuses_version(std::string_view text);

}  // namespace plugboard::conformance
