#include "plugboard/conformance/causes.hpp"

namespace plugboard::conformance {

std::span<const GeneralCause> general_causes() {
  static constexpr GeneralCause kCauses[] = {
      {Ending::exception_then_exit, "an exception ends the process: its stderr has the traceback", "throws-and-exits"},
      {Ending::exception_then_silence,
       "an exception ends the handler before it answers, and the process lives on: its stderr has the traceback",
       "throws-and-hangs"},
      {Ending::crash, "the process crashes in native code, or aborts", "segfaults"},
      {Ending::unread_input, "it does not read its stdin any more: the read loop is blocked, or has ended",
       "stops-reading"}};
  return kCauses;
}

Advice advice_on(const Rule& rule, const Verdict& failure) {
  for (const Cause& cause : rule.causes) {
    if (failure.signs.contains(std::string(cause.sign)))
      return {cause.text, std::string(cause.fix.empty() ? rule.fix : cause.fix)};
  }
  std::string fix(rule.fix);
  if (failure.has_thrown()) fix.insert(0, "mend what the traceback points at. In general, ");
  for (const GeneralCause& cause : general_causes()) {
    if (cause.ending == failure.ending) return {cause.text, fix};
  }
  return {rule.cause, fix};
}

}  // namespace plugboard::conformance
