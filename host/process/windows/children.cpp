#include "plugboard/process/windows/children.hpp"

#include <map>
#include <mutex>

#include "plugboard/process/windows/win32.hpp"

namespace plugboard::process {
namespace {

struct Children {
  std::mutex mutex;
  std::map<int, std::shared_ptr<const ChildHandles>> by_pid;
};

// Never destroyed, since a static object may still have a child.
Children& children() {
  static auto* const all = new Children;
  return *all;
}

}  // namespace

void remember_child(int pid, ChildHandles handles) {
  const std::lock_guard lock(children().mutex);
  children().by_pid[pid] = std::make_shared<const ChildHandles>(std::move(handles));
}

std::shared_ptr<const ChildHandles> find_child(int pid) {
  const std::lock_guard lock(children().mutex);
  const auto found = children().by_pid.find(pid);
  return found == children().by_pid.end() ? nullptr : found->second;
}

void forget_child(int pid) {
  const std::lock_guard lock(children().mutex);
  children().by_pid.erase(pid);
}

std::vector<int> pids_in_job(const ChildHandles& child) {
  constexpr std::size_t kMostListed = 4096;
  struct {
    DWORD assigned;
    DWORD listed;
    ULONG_PTR pids[kMostListed];
  } list{};
  ::QueryInformationJobObject(handle_of(child.job), JobObjectBasicProcessIdList, &list, sizeof list, nullptr);
  return {list.pids, list.pids + list.listed};
}

}  // namespace plugboard::process
