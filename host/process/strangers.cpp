#include "plugboard/process/strangers.hpp"

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace plugboard::process {

std::vector<int> running_with_argument(const std::string& argument) {
  std::vector<int> found;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", unreadable)) {
    const int pid = std::atoi(entry.path().filename().c_str());
    if (pid <= 0) continue;
    std::ifstream arguments(entry.path() / "cmdline");
    for (std::string each; std::getline(arguments, each, '\0');) {
      if (each == argument) found.push_back(pid);
    }
  }
  return found;
}

void kill_those_with_argument(const std::string& argument) {
  for (const int pid : running_with_argument(argument)) ::kill(pid, SIGKILL);
}

bool is_listed(int pid, const std::string& name) {
  std::string listed;
  std::getline(std::ifstream("/proc/" + std::to_string(pid) + "/comm"), listed);
  return listed == name;
}

}  // namespace plugboard::process
