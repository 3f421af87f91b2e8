#include "plugboard/process/process_table.hpp"

#include <algorithm>
#include <span>
#include <thread>

#include <boost/algorithm/string/predicate.hpp>

#include "plugboard/process/program_name.hpp"
#include "plugboard/process/self.hpp"
#include "plugboard/process/signals.hpp"
#include "plugboard/process/windows/children.hpp"
#include "plugboard/process/windows/exit_codes.hpp"
#include "plugboard/process/windows/win32.hpp"

namespace plugboard::process {
namespace {

struct Sighting {
  ListedProcess listed;
  std::int64_t processor_time = 0;
  std::int64_t started_at = 0;
};

std::vector<std::byte> read_process_table() {
  std::vector<std::byte> table;
  ULONG needed = 256 * 1024;
  // It may grow between two tries.
  while (needed > table.size()) {
    table.resize(needed + needed / 4);
    if (NT_SUCCESS(::NtQuerySystemInformation(SystemProcessInformation, table.data(), table.size(), &needed)))
      return table;
  }
  return {};
}

Sighting sighting_of(const SYSTEM_PROCESS_INFORMATION& entry) {
  // Its threads follow it.
  const std::span threads(reinterpret_cast<const SYSTEM_THREADS*>(&entry + 1), entry.NumberOfThreads);
  const bool is_runnable = std::ranges::any_of(
      threads, [](const SYSTEM_THREADS& thread) { return thread.State == StateReady || thread.State == StateRunning; });
  return {{.pid = ::HandleToLong(entry.UniqueProcessId),
           .name = narrow(entry.ImageName.Buffer, entry.ImageName.Length / sizeof(wchar_t)),
           .state = is_runnable ? 'R' : 'S',
           .parent = ::HandleToLong(entry.InheritedFromUniqueProcessId)},
          entry.UserTime.QuadPart + entry.KernelTime.QuadPart,
          entry.CreateTime.QuadPart};
}

std::vector<Sighting> sight_all() {
  const std::vector<std::byte> table = read_process_table();
  std::vector<Sighting> all;
  for (std::size_t offset = 0; offset < table.size();) {
    const auto& entry = *reinterpret_cast<const SYSTEM_PROCESS_INFORMATION*>(&table[offset]);
    if (entry.NumberOfThreads > 0) all.push_back(sighting_of(entry));
    offset = entry.NextEntryOffset == 0 ? table.size() : offset + entry.NextEntryOffset;
  }
  return all;
}

std::vector<Sighting> sight_group(int group) {
  const auto leader = find_child(group);
  if (!leader) return {};
  const std::vector<int> pids = pids_in_job(*leader);
  std::vector<Sighting> members = sight_all();
  std::erase_if(members, [&](const Sighting& each) {
    // The system starts that one for a console, and ends it too.
    return std::ranges::count(pids, each.listed.pid) == 0 || boost::iequals(each.listed.name, "conhost.exe");
  });
  return members;
}

template <typename Value>
bool read_memory(const Descriptor& process, const void* address, std::span<Value> values) {
  return ::ReadProcessMemory(handle_of(process), address, values.data(), values.size_bytes(), nullptr);
}

// Empty if it cannot be read.
std::string command_line_of(const Descriptor& process) {
  PROCESS_BASIC_INFORMATION basics{};
  PEB block{};
  RTL_USER_PROCESS_PARAMETERS parameters{};
  if (!NT_SUCCESS(
          ::NtQueryInformationProcess(handle_of(process), ProcessBasicInformation, &basics, sizeof basics, nullptr)) ||
      !read_memory(process, basics.PebBaseAddress, std::span(&block, 1)) ||
      !read_memory(process, block.ProcessParameters, std::span(&parameters, 1))) {
    return "";
  }
  std::wstring line(parameters.CommandLine.Length / sizeof(wchar_t), L'\0');
  return read_memory(process, parameters.CommandLine.Buffer, std::span<wchar_t>(line)) ? narrow(line) : "";
}

// A path of ours has no quote in it, so it stands in the line as it is.
bool has_argument(const Descriptor& process, const std::string& path) {
  const std::string line = command_line_of(process) + ' ';
  return boost::contains(line, " \"" + path + "\" ") || boost::contains(line, ' ' + path + ' ');
}

// No older one can have a path of ours, and security software takes a look into some of those for an attack.
std::vector<int> younger_pids() {
  const std::vector<Sighting> all = sight_all();
  const auto self = std::ranges::find(all, own_pid(), [](const Sighting& each) { return each.listed.pid; });
  std::vector<int> pids;
  for (const Sighting& each : all) {
    if (self != all.end() && each.started_at >= self->started_at) pids.push_back(each.listed.pid);
  }
  return pids;
}

Descriptor open_to_read(int pid, DWORD more_access = 0) {
  return own_handle(::OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_VM_READ | more_access, FALSE, pid));
}

}  // namespace

std::vector<int> all_pids() {
  std::vector<int> pids;
  for (const Sighting& each : sight_all()) pids.push_back(each.listed.pid);
  return pids;
}

std::vector<int> running_with_argument(const std::string& argument) {
  std::vector<int> found = younger_pids();
  std::erase_if(found, [&](int pid) { return !has_argument(open_to_read(pid), argument); });
  return found;
}

void kill_those_with_argument(const std::string& argument) {
  for (const int pid : younger_pids()) {
    // One handle for both, as Windows gives an id out again at once.
    const Descriptor process = open_to_read(pid, PROCESS_TERMINATE);
    if (has_argument(process, argument)) ::TerminateProcess(handle_of(process), exit_code_for(signals::kKill));
  }
}

std::vector<ListedProcess> members_of_group(int group) {
  std::vector<ListedProcess> members;
  for (const Sighting& each : sight_group(group)) members.push_back(each.listed);
  return members;
}

// Wine tells no thread's state, so the time that they use over two ticks of the clock counts too.
bool is_group_busy(int group) {
  constexpr auto kTwoTicks = std::chrono::milliseconds(32);
  const std::vector<Sighting> before = sight_group(group);
  if (std::ranges::any_of(before, [](const Sighting& each) { return each.listed.state == 'R'; })) return true;
  std::this_thread::sleep_for(kTwoTicks);
  return std::ranges::any_of(sight_group(group), [&](const Sighting& now) {
    const auto then = std::ranges::find(before, now.listed.pid, [](const Sighting& each) { return each.listed.pid; });
    return then == before.end() || now.processor_time > then->processor_time;
  });
}

bool is_group_blocked_on_stdin(int /*group*/) { return false; }

bool is_listed(int pid, const std::string& name) {
  return std::ranges::any_of(sight_all(), [&](const Sighting& each) {
    return each.listed.pid == pid && program_name(each.listed.name) == name;
  });
}

}  // namespace plugboard::process
