#include "plugboard/process/environment.hpp"

#include <cstdlib>
#include <memory>

#include "plugboard/process/user_folders.hpp"
#include "plugboard/process/windows/win32.hpp"

namespace plugboard::process {

// This is also the order in which Windows wants a child's variables.
bool VariableOrder::operator()(std::string_view left, std::string_view right) const {
  const std::wstring first = widen(left.data(), left.size());
  const std::wstring second = widen(right.data(), right.size());
  return ::CompareStringOrdinal(first.c_str(), static_cast<int>(first.size()), second.c_str(),
                                static_cast<int>(second.size()), TRUE) == CSTR_LESS_THAN;
}

Environment own_environment() {
  const std::unique_ptr<wchar_t, BOOL (*)(wchar_t*)> block(::GetEnvironmentStringsW(), ::FreeEnvironmentStringsW);
  Environment environment;
  for (const wchar_t* entry = block.get(); entry && *entry; entry += std::wcslen(entry) + 1) {
    const std::string text = narrow(entry);
    const std::size_t equals = text.find('=');
    // Those that start with = are cmd.exe's notes to itself.
    if (equals != 0 && equals != std::string::npos)
      environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return environment;
}

std::optional<std::string> variable(const char* name) {
  const std::wstring wide_name = widen(name);
  std::wstring value(::GetEnvironmentVariableW(wide_name.c_str(), nullptr, 0), L'\0');
  value.resize(::GetEnvironmentVariableW(wide_name.c_str(), value.data(), value.size()));
  return value.empty() ? std::nullopt : std::optional(narrow(value));
}

// The C runtime has a copy of the variables, and this changes both.
void unset_variable(const char* name) { ::_wputenv_s(widen(name).c_str(), L""); }

std::optional<std::string> home_folder() { return variable("USERPROFILE"); }

std::filesystem::path state_folder(const char* own_variable, const std::string& name) {
  if (const auto given = variable(own_variable)) return *given;
  if (const auto local = variable("LOCALAPPDATA")) return std::filesystem::path(*local) / "plugboard" / name;
  if (const auto home = home_folder()) return std::filesystem::path(*home) / R"(AppData\Local\plugboard)" / name;
  throw std::runtime_error(std::string("none of ") + own_variable + ", LOCALAPPDATA and USERPROFILE is set");
}

}  // namespace plugboard::process
