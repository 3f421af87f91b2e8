#include "plugboard/process/launcher.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "plugboard/process/diagnosis.hpp"
#include "plugboard/process/file_start.hpp"
#include "plugboard/process/paths.hpp"
#include "plugboard/process/windows/children.hpp"
#include "plugboard/process/windows/command_line.hpp"
#include "plugboard/process/windows/named_pipe.hpp"
#include "plugboard/process/windows/program_search.hpp"
#include "plugboard/process/windows/win32.hpp"

namespace plugboard::process {
namespace {

namespace fs = std::filesystem;

struct CannotStart {
  std::string cause;
  bool not_found = false;
};

void require(bool has_succeeded) {
  if (!has_succeeded) throw CannotStart{describe_error()};
}

// Looked at beforehand, since Windows may open a dialog for a file that is no program.
void require_program(const fs::path& program, const fs::path& cwd) {
  const DWORD attributes = ::GetFileAttributesW(program.c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES) throw CannotStart{explain_missing_file(program, cwd), true};
  if (attributes & FILE_ATTRIBUTE_DIRECTORY) throw CannotStart{"it is a directory"};
  const bool is_alias = attributes & FILE_ATTRIBUTE_REPARSE_POINT;
  if (is_alias || is_batch_file(program)) return;
  const std::string start = read_start_of(program, 4);
  if (start.starts_with("MZ")) return;
  if (start == "\177ELF") throw CannotStart{"it is a program for Linux, not for Windows"};
  throw CannotStart{
      "it is neither a program for Windows nor a batch file; if it is a script, put its interpreter in front, as "
      "Windows reads no #! line"};
}

std::wstring environment_block(Environment environment) {
  // Without it, a program can have neither sockets nor random numbers.
  if (const auto windows = variable("SystemRoot")) environment.emplace("SystemRoot", *windows);
  std::wstring block;
  for (const auto& [name, value] : environment) block += widen(fmt::format("{}={}", name, value)) + L'\0';
  return block + L'\0';
}

Descriptor make_job(bool is_guarded) {
  Descriptor job = own_handle(::CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  // A crash must end the process, and not wait in a dialog.
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION |
      (is_guarded ? JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE : JOB_OBJECT_LIMIT_BREAKAWAY_OK);
  require(job && ::SetInformationJobObject(handle_of(job), JobObjectExtendedLimitInformation, &limits, sizeof limits));
  return job;
}

// The child's three streams, which alone it inherits, and our ends of them.
struct Streams {
  explicit Streams(bool merges_errors) {
    const auto pipe_with = [](ChildsEnd childs_end) {
      auto pipe = make_named_pipe(childs_end);
      require(pipe.has_value());
      return std::move(*pipe);
    };
    Pipe input = pipe_with(ChildsEnd::reading);
    Pipe output = pipe_with(ChildsEnd::writing);
    Pipe error = pipe_with(ChildsEnd::writing);
    const std::array originals{&input.read_end, &output.write_end,
                               merges_errors ? &output.write_end : &error.write_end};
    for (std::size_t i = 0; i < originals.size(); ++i) {
      theirs[i] = duplicate_handle(handle_of(*originals[i]), /*is_inheritable=*/true);
      require(static_cast<bool>(theirs[i]));
      handles[i] = handle_of(theirs[i]);
    }
    ours = {std::move(input.write_end), std::move(output.read_end), std::move(error.read_end)};
  }

  ChildPipes ours;
  std::array<Descriptor, 3> theirs;
  std::array<HANDLE, 3> handles{};
};

// It starts inside its job, so there is no moment at which our death would leave it running.
class StartupInfo {
 public:
  StartupInfo(std::array<HANDLE, 3>& streams, HANDLE job) : jobs_{job} {
    constexpr DWORD kAttributes = 2;
    constexpr DWORD_PTR kJobList = ProcThreadAttributeValue(13, FALSE, TRUE, FALSE);  // MinGW's headers lack it.
    SIZE_T size = 0;
    ::InitializeProcThreadAttributeList(nullptr, kAttributes, 0, &size);
    attributes_.resize(size);
    auto* const list = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes_.data());
    require(::InitializeProcThreadAttributeList(list, kAttributes, 0, &size));
    require(::UpdateProcThreadAttribute(list, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, &streams, sizeof streams, nullptr,
                                        nullptr));
    require(::UpdateProcThreadAttribute(list, 0, kJobList, &jobs_, sizeof jobs_, nullptr, nullptr));
    info_ = {.StartupInfo = {.cb = sizeof info_,
                             .dwFlags = STARTF_USESTDHANDLES,
                             .hStdInput = streams[0],
                             .hStdOutput = streams[1],
                             .hStdError = streams[2]},
             .lpAttributeList = list};
  }
  StartupInfo(const StartupInfo&) = delete;
  StartupInfo& operator=(const StartupInfo&) = delete;
  ~StartupInfo() { ::DeleteProcThreadAttributeList(info_.lpAttributeList); }

  STARTUPINFOW* get() { return &info_.StartupInfo; }

 private:
  std::array<HANDLE, 1> jobs_;
  std::vector<std::byte> attributes_;
  STARTUPINFOEXW info_{};
};

// Started with no terminal, Wine opens no window for any child. A hidden console of its making would inherit the
// child's pipes, and keep them from closing.
bool is_under_windowless_wine() {
  const void* const console = ::NtCurrentTeb()->ProcessEnvironmentBlock->ProcessParameters->Reserved2[0];
  return console == ::LongToHandle(-4);
}

Launched create_process(const CommandLine& start, const Command& command, const fs::path& cwd,
                        const Guardian* guardian) {
  Descriptor job = make_job(guardian != nullptr);
  Streams streams(command.merges_errors);
  StartupInfo startup(streams.handles, handle_of(job));
  const bool has_console = ::GetConsoleCP() != 0;
  DWORD flags = EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT;
  // Out of reach of Ctrl-C, so that the host can stop it in order.
  if (guardian) flags |= CREATE_NEW_PROCESS_GROUP;
  if (!has_console && !is_under_windowless_wine()) flags |= CREATE_NO_WINDOW;

  std::wstring line = widen(start.line);
  std::wstring environment = environment_block(command.environment);
  PROCESS_INFORMATION created{};
  require(::CreateProcessW(start.program.c_str(), line.data(), nullptr, nullptr, /*bInheritHandles=*/TRUE, flags,
                           environment.data(), cwd.c_str(), startup.get(), &created));
  ::CloseHandle(created.hThread);
  const auto pid = static_cast<int>(created.dwProcessId);
  remember_child(pid, {own_handle(created.hProcess), std::move(job), guardian && has_console});
  if (guardian) guardian->watch(pid);
  return {pid, std::move(streams.ours)};
}

// In one that is on no drive, cmd.exe would not stop, but run the command in the folder of Windows.
fs::path working_directory(const Command& command) {
  try {
    return absolute_path(command.cwd.empty() ? "." : command.cwd);
  } catch (const std::runtime_error& refusal) {
    throw CannotStart{fmt::format("its working directory {}", refusal.what())};
  }
}

// A NUL would cut the command line short inside its quotes, or begin another variable.
void refuse_nul(const Command& command) {
  const auto has_nul = [](const std::string& text) { return text.find('\0') != std::string::npos; };
  if (std::ranges::any_of(command.argv, has_nul)) throw CannotStart{"an argument has a NUL character"};
  for (const auto& [name, value] : command.environment) {
    if (has_nul(name) || has_nul(value)) throw CannotStart{"a variable has a NUL character"};
  }
}

Launched find_and_start(const Command& command, const Guardian* guardian) {
  refuse_nul(command);
  const fs::path cwd = working_directory(command);
  const fs::path program = find_program(command, cwd);
  if (program.empty()) throw CannotStart{explain_missing_program(command, cwd), true};
  std::error_code unknown;
  if (!fs::is_directory(cwd, unknown)) throw CannotStart{explain_missing_folder(cwd)};
  require_program(program, cwd);
  if (!command.runs_batch_files && is_batch_file(program)) {
    throw CannotStart{fmt::format(
        "{} is a batch file, which this dialect's own host refuses; name the program that it runs", program.string())};
  }
  if (command.check_script) {
    if (const auto fault = find_unbuilt_script(command, cwd)) throw CannotStart{*fault, true};
  }
  return create_process(make_command_line(program, command.argv, command.environment), command, cwd, guardian);
}

}  // namespace

std::variant<Launched, LaunchError> launch(const Command& command, const Guardian* guardian) {
  if (command.argv.empty() || command.argv.front().empty())
    return LaunchError{.not_found = true, .message = "the command is empty"};
  const auto failure = [&](bool not_found, std::string_view cause) {
    return LaunchError{not_found, fmt::format("cannot start \"{}\": {}", command.argv.front(), cause)};
  };
  try {
    return find_and_start(command, guardian);
  } catch (const CannotStart& reason) {
    return failure(reason.not_found, reason.cause);
  } catch (const UnsafeArgument& refusal) {
    return failure(/*not_found=*/false, refusal.what());
  }
}

}  // namespace plugboard::process
