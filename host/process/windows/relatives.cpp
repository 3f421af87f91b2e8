#include "plugboard/process/relatives.hpp"

#include <fstream>

#include <boost/algorithm/string/join.hpp>
#include <fmt/core.h>

#include "plugboard/process/blocking_stdio.hpp"
#include "plugboard/process/environment.hpp"
#include "plugboard/process/output.hpp"
#include "plugboard/process/windows/stand_in.hpp"
#include "plugboard/process/windows/standard_streams.hpp"

// With neither fork nor exec, a copy of the mock does their work before its `main` would begin.
namespace plugboard::process {
namespace {

constexpr const char* kSleepVariable = "PLUGBOARD_ONLY_SLEEP";

// Its hProcess is null on failure.
PROCESS_INFORMATION start_on_own_streams(const wchar_t* program, std::wstring line, DWORD flags) {
  STARTUPINFOW startup{.cb = sizeof startup,
                       .dwFlags = STARTF_USESTDHANDLES,
                       .hStdInput = handle_of(StandardStream::input),
                       .hStdOutput = handle_of(StandardStream::output),
                       .hStdError = handle_of(StandardStream::error)};
  for (const HANDLE stream : {startup.hStdInput, startup.hStdOutput, startup.hStdError})
    ::SetHandleInformation(stream, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  PROCESS_INFORMATION created{};
  ::CreateProcessW(program, line.data(), nullptr, nullptr, /*bInheritHandles=*/TRUE, flags, nullptr, nullptr, &startup,
                   &created);
  return created;
}

// As near to exec as can be: the command has our streams alone, dies with us, and gives us its exit code.
[[noreturn]] void become(const std::string& line) {
  constexpr UINT kNotFound = 127;
  const HANDLE job = ::CreateJobObjectW(nullptr, nullptr);
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  // Its own children stay out, as it is for the host under test to end those.
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK;
  ::SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
  const PROCESS_INFORMATION command = start_on_own_streams(nullptr, widen(line), CREATE_SUSPENDED);
  if (!command.hProcess || !::AssignProcessToJobObject(job, command.hProcess)) {
    print_aside(fmt::format("cannot start {}: {}\n", line, describe_error()));
    ::TerminateProcess(command.hProcess, kNotFound);
    ::ExitProcess(kNotFound);
  }
  ::ResumeThread(command.hThread);
  for (const auto stream : {StandardStream::input, StandardStream::output, StandardStream::error}) close_stream(stream);
  // The command gets each such event too, and decides for both.
  ::SetConsoleCtrlHandler([](DWORD) -> BOOL { return TRUE; }, TRUE);
  ::WaitForSingleObject(command.hProcess, INFINITE);
  DWORD code = 0;
  ::GetExitCodeProcess(command.hProcess, &code);
  ::ExitProcess(code);
}

[[noreturn]] void run_script(std::ifstream script, const std::vector<std::string>& words) {
  if (script.peek() == EOF) script = std::ifstream(std::filesystem::path(words.back()));
  std::string line;
  std::string notes;
  std::getline(std::getline(script, line), notes);
  if (!notes.empty())
    std::ofstream(std::filesystem::path(notes), std::ios::app)
        << boost::join(words, " ").substr(words[0].size()) << '\n';
  become(line);
}

[[maybe_unused]] const bool kIsMock = [] {
  if (const auto seconds = variable(kSleepVariable)) {
    ::Sleep(std::stoul(*seconds) * 1000);
    ::ExitProcess(0);
  }
  const std::vector<std::string> words = own_command();
  if (std::ifstream script(script_beside(words.front())); script) run_script(std::move(script), words);
  return true;
}();

ULONG_PTR parent_pid() {
  PROCESS_BASIC_INFORMATION basics{};
  ::NtQueryInformationProcess(::GetCurrentProcess(), ProcessBasicInformation, &basics, sizeof basics, nullptr);
  return basics.InheritedFromUniqueProcessId;
}

}  // namespace

int start_sleeping_child(unsigned seconds) {
  ::SetEnvironmentVariableA(kSleepVariable, std::to_string(seconds).c_str());
  const PROCESS_INFORMATION child = start_on_own_streams(widen(own_command().front()).c_str(), ::GetCommandLineW(), 0);
  ::SetEnvironmentVariableA(kSleepVariable, nullptr);
  if (!child.hProcess) return -1;
  ::CloseHandle(child.hThread);
  ::CloseHandle(child.hProcess);
  return static_cast<int>(child.dwProcessId);
}

// A named event leaves no file behind.
bool claim_among_siblings(const std::string& name) {
  const std::wstring claim = widen(fmt::format("{}-{}", name, parent_pid()));
  return ::CreateEventW(nullptr, TRUE, FALSE, claim.c_str()) && ::GetLastError() != ERROR_ALREADY_EXISTS;
}

}  // namespace plugboard::process
