#include "plugboard/process/browser.hpp"

#include "plugboard/process/capture.hpp"

namespace plugboard::process {

std::optional<std::string> open_in_browser(const std::string& address) {
  // In the shell's background it has none of our pipes, and ignores the Ctrl-C that ends this process.
  const std::string script = R"(command -v "$0" || exit 1; "$0" "$1" >/dev/null 2>&1 &)";
  const std::string opener = variable("BROWSER").value_or("xdg-open");
  const auto outcome =
      run_and_capture({.argv = {"/bin/sh", "-c", script, opener, address}, .environment = own_environment()}, {});
  if (const auto* error = std::get_if<LaunchError>(&outcome)) return error->message;
  if (std::get<Captured>(outcome).status.code != 0) return opener + " is not installed";
  return std::nullopt;
}

}  // namespace plugboard::process
