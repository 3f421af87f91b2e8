#include "plugboard/process/strangers.hpp"

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include <unistd.h>

namespace plugboard::process {

std::vector<int> all_pids() {
  std::vector<int> pids;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", unreadable)) {
    const long pid = std::strtol(entry.path().filename().c_str(), nullptr, 10);
    if (pid > 0) pids.push_back(static_cast<int>(pid));
  }
  return pids;
}

std::vector<int> running_with_argument(const std::string& argument) {
  std::vector<int> found;
  for (const int pid : all_pids()) {
    std::ifstream arguments("/proc/" + std::to_string(pid) + "/cmdline");
    for (std::string each; std::getline(arguments, each, '\0');) {
      if (each == argument) found.push_back(pid);
    }
  }
  return found;
}

void kill_those_with_argument(const std::string& argument) {
  for (const int pid : running_with_argument(argument)) ::kill(pid, SIGKILL);
}

bool is_group_busy(int group) {
  for (const int pid : all_pids()) {
    if (::getpgid(pid) != group) continue;
    std::error_code gone;
    std::filesystem::directory_iterator thread("/proc/" + std::to_string(pid) + "/task", gone);
    for (; thread != std::filesystem::directory_iterator(); thread.increment(gone)) {
      std::string stat;  // "id (name) state ..."
      std::getline(std::ifstream(thread->path() / "stat"), stat);
      const std::size_t close = stat.rfind(") ");
      if (close != std::string::npos && stat[close + 2] == 'R') return true;
    }
  }
  return false;
}

bool is_listed(int pid, const std::string& name) {
  std::string listed;
  std::getline(std::ifstream("/proc/" + std::to_string(pid) + "/comm"), listed);
  return listed == name;
}

}  // namespace plugboard::process
