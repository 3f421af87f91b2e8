#include "plugboard/process/browser.hpp"

#include "plugboard/process/environment.hpp"
#include "plugboard/process/windows/command_line.hpp"
#include "plugboard/process/windows/win32.hpp"
// It needs windows.h first.
#include <shellapi.h>

namespace plugboard::process {

std::optional<std::string> open_in_browser(const std::string& address) {
  const auto chosen = variable("BROWSER");
  const std::wstring file = widen(chosen.value_or(address));
  const std::wstring arguments = chosen ? widen(in_quotes(address)) : L"";
  SHELLEXECUTEINFOW request{.cbSize = sizeof request,
                            .fMask = SEE_MASK_FLAG_NO_UI | SEE_MASK_NOASYNC,
                            .lpFile = file.c_str(),
                            .lpParameters = arguments.c_str(),
                            .nShow = SW_SHOWNORMAL};
  // Loaded only now, since the shell's libraries would slow every start.
  const auto open = function_in<decltype(::ShellExecuteExW)>(L"shell32.dll", "ShellExecuteExW");
  if (open && open(&request)) return std::nullopt;
  return chosen ? *chosen + " is not installed" : describe_error();
}

}  // namespace plugboard::process
