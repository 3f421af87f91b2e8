#include "plugboard/dialects/failures.hpp"

#include <fmt/core.h>

#include "plugboard/wire/text.hpp"

namespace plugboard::dialects {

Failure handshake_failure(std::string_view peer, std::string_view code, std::string_view problem) {
  return {FailureKind::plugin, std::string(code), fmt::format("{} failed its handshake: {}", peer, problem),
          Outcome::completed};
}

Failure arguments_mismatch(std::string mismatch) {
  return refusal(FailureKind::bad_request, "plugin_arguments_schema_invalid", std::move(mismatch));
}

Failure invalid_tool_result(std::string_view peer, std::string_view tool, std::string_view code,
                            std::string_view problem) {
  return {FailureKind::plugin, std::string(code),
          fmt::format("{} gave an invalid result for {}: {}", peer, wire::quote(tool), problem), Outcome::completed};
}

}  // namespace plugboard::dialects
