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
    if (failure.signs.contains(std::string(cause.sign))) return {cause.text, cause.fix.empty() ? rule.fix : cause.fix};
  }
  for (const GeneralCause& cause : general_causes()) {
    if (cause.ending == failure.ending) return {cause.text, rule.fix};
  }
  return {rule.cause, rule.fix};
}

}  // namespace plugboard::conformance
