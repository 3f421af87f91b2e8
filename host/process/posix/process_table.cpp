#include "plugboard/process/process_table.hpp"

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include <sys/syscall.h>
#include <unistd.h>

namespace plugboard::process {
namespace {

std::filesystem::path proc_folder(int pid) { return "/proc/" + std::to_string(pid); }

// Empty if it cannot be read.
std::string read_first_line(const std::filesystem::path& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return line;
}

// A process's folder in /proc, or a thread's. Its stat is "id (name) state parent ...".
ListedProcess read_stat(const std::filesystem::path& folder) {
  std::string stat = read_first_line(folder / "stat");
  const std::size_t open = stat.find('(');
  const std::size_t close = stat.rfind(") ");
  if (close == std::string::npos) return {};
  ListedProcess listed{.name = stat.substr(open + 1, close - open - 1)};
  stat.erase(open, close + 1 - open);
  std::istringstream(stat) >> listed.pid >> listed.state >> listed.parent;
  return listed;
}

}  // namespace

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
    std::ifstream arguments(proc_folder(pid) / "cmdline");
    for (std::string each; std::getline(arguments, each, '\0');) {
      if (each == argument) found.push_back(pid);
    }
  }
  return found;
}

void kill_those_with_argument(const std::string& argument) {
  for (const int pid : running_with_argument(argument)) ::kill(pid, SIGKILL);
}

std::vector<ListedProcess> members_of_group(int group) {
  std::vector<ListedProcess> members;
  for (const int pid : all_pids()) {
    if (::getpgid(pid) == group) members.push_back(read_stat(proc_folder(pid)));
  }
  return members;
}

bool is_group_busy(int group) {
  for (const ListedProcess& member : members_of_group(group)) {
    std::error_code gone;
    std::filesystem::directory_iterator thread(proc_folder(member.pid) / "task", gone);
    for (; thread != std::filesystem::directory_iterator(); thread.increment(gone)) {
      if (read_stat(thread->path()).state == 'R') return true;
    }
  }
  return false;
}

bool is_group_blocked_on_stdin(int group) {
  const std::vector<ListedProcess> members = members_of_group(group);
  std::set<int> leaves;
  for (const ListedProcess& member : members) leaves.insert(member.pid);
  for (const ListedProcess& member : members) leaves.erase(member.parent);
  if (leaves.size() != 1) return false;

  const std::filesystem::path reader = proc_folder(*leaves.begin());
  // That file reads "number first-argument ...".
  const bool is_reading_stdin = read_first_line(reader / "syscall").starts_with(std::to_string(SYS_read) + " 0x0 ");
  if (!is_reading_stdin) return false;
  std::error_code gone;
  // A task folder has two links of its own, and one for each thread.
  const bool has_one_thread = hard_link_count(reader / "task", gone) == 3;
  return has_one_thread && read_symlink(reader / "fd/0", gone) == read_symlink(proc_folder(group) / "fd/0", gone);
}

bool is_listed(int pid, const std::string& name) { return read_first_line(proc_folder(pid) / "comm") == name; }

}  // namespace plugboard::process
