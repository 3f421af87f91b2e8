#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include "plugboard/process/environment.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::rpc {

// Reads NAME=VALUE, or NAME for the variable of that name. No error quotes what may be a value.
inline void add_credential(process::Environment& credentials, const std::string& word) {
  const std::string option = "--credential";
  const std::size_t equals = word.find('=');
  const std::string name = word.substr(0, equals);
  const bool has_value = equals != std::string::npos;
  const auto is_in_variable_names = [](unsigned char each) { return std::isalnum(each) != 0 || each == '_'; };
  if (name.empty() || (!has_value && !std::ranges::all_of(name, is_in_variable_names)))
    throw CLI::ValidationError(option, "must be NAME=VALUE, or the name of an environment variable");

  const auto value = has_value ? word.substr(equals + 1) : process::variable(name.c_str());
  if (!value) throw CLI::ValidationError(option, "the environment variable " + name + " is empty or not set");
  if (wire::find_invalid_utf8(name + *value)) throw CLI::ValidationError(option, wire::quote(name) + " is not UTF-8");
  if (!credentials.emplace(name, *value).second)
    throw CLI::ValidationError(option, wire::quote(name) + " is given twice");
}

inline void add_credential_option(CLI::App& command, process::Environment& credentials) {
  const auto add_all = [&credentials](const std::vector<std::string>& words) {
    for (const std::string& word : words) add_credential(credentials, word);
  };
  command
      .add_option_function<std::vector<std::string>>(
          "--credential", add_all, "Give this to the tools; NAME alone takes it from the environment; may be repeated")
      ->allow_extra_args(false)
      ->type_name("NAME[=VALUE]");
}

}  // namespace plugboard::rpc
