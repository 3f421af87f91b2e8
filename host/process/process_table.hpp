#pragma once

#include <string>
#include <vector>

// Processes that are not our children. Those that another program has started for us are known by an argument, which is
// a path of our own making.
namespace plugboard::process {

std::vector<int> all_pids();
std::vector<int> running_with_argument(const std::string& argument);
void kill_those_with_argument(const std::string& argument);
struct ListedProcess {
  int pid = 0;
  std::string name = {};
  char state = 'X';  // As the kernel gives it: R runs, Z is a zombie, and X is gone.
  int parent = 0;
};
std::vector<ListedProcess> members_of_group(int group);
// Whether a thread of a process in this group is using a processor now, or is waiting for one.
bool is_group_busy(int group);
// Whether this group can do nothing until more comes on its leader's stdin: one process, with one thread, is blocked in
// reading that, and any others are its ancestors. False where that cannot be seen, as with an event loop.
bool is_group_blocked_on_stdin(int group);
// Whether the process table has this id for a program of this name, even as a zombie.
bool is_listed(int pid, const std::string& name);

}  // namespace plugboard::process
