#include "plugboard/process/windows/exit_codes.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/process/signals.hpp"

namespace plugboard::process {
namespace {

struct SignalLike {
  DWORD code;
  int signal;
  std::string_view name;
  std::string_view ending;
};

constexpr std::string_view kBadAccess = "crashed with an access violation or a stack overflow";
constexpr std::string_view kInterrupted = "was ended by Ctrl-C or Ctrl-Break";
constexpr DWORD kHeapCorruption = 0xC0000374;

// The first row with a code, or with a signal, is the one that counts.
constexpr SignalLike kSignalLike[] = {
    {DBG_TERMINATE_PROCESS, signals::kKill, "SIGKILL", "was killed"},
    {STATUS_CONTROL_C_EXIT, SIGTERM, "SIGTERM", kInterrupted},
    {STATUS_CONTROL_C_EXIT, SIGINT, "SIGINT", kInterrupted},
    {STATUS_ACCESS_VIOLATION, SIGSEGV, "SIGSEGV", kBadAccess},
    {STATUS_STACK_OVERFLOW, SIGSEGV, "SIGSEGV", kBadAccess},
    {STATUS_STACK_BUFFER_OVERRUN, signals::kAbort, "SIGABRT", "aborted"},
    {kHeapCorruption, signals::kAbort, "SIGABRT", "aborted"},
    {STATUS_ILLEGAL_INSTRUCTION, SIGILL, "SIGILL", "crashed on an illegal instruction"},
    {STATUS_INTEGER_DIVIDE_BY_ZERO, SIGFPE, "SIGFPE", "crashed on a division by zero"},
};

const SignalLike* row_of(int signal) {
  const auto* const row = std::ranges::find(kSignalLike, signal, &SignalLike::signal);
  return row == std::end(kSignalLike) ? nullptr : row;
}

// The system's own codes are known by their hexadecimal form.
std::string describe_code(int code) {
  constexpr DWORD kDllNotFound = 0xC0000135;
  constexpr DWORD kSystemErrors = 0xC;
  const auto bits = static_cast<DWORD>(code);
  if (bits == kDllNotFound) return fmt::format("0x{:08X} (a DLL that it needs was not found)", bits);
  return bits >> 28 == kSystemErrors ? fmt::format("0x{:08X}", bits) : std::to_string(code);
}

}  // namespace

ExitStatus status_of_exit_code(DWORD code) {
  const auto* const row = std::ranges::find(kSignalLike, code, &SignalLike::code);
  if (row == std::end(kSignalLike)) return {.code = static_cast<int>(code)};
  return {.signal = row->signal};
}

DWORD exit_code_for(int signal) {
  const SignalLike* const row = row_of(signal);
  return row ? row->code : DBG_TERMINATE_PROCESS;
}

std::string signal_name(int signal) {
  const SignalLike* const row = row_of(signal);
  return row ? std::string(row->name) : std::to_string(signal);
}

bool is_crash_signal(int signal) {
  return signal == SIGSEGV || signal == signals::kAbort || signal == SIGFPE || signal == SIGILL;
}

std::string ExitStatus::describe() const {
  if (code) return "exited with status " + describe_code(*code);
  if (!signal) return "ended";
  const SignalLike* const row = row_of(*signal);
  return row ? std::string(row->ending) : fmt::format("was killed by signal {}", *signal);
}

}  // namespace plugboard::process
