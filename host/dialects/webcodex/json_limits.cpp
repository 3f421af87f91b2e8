#include "plugboard/dialects/webcodex/json_limits.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "plugboard/wire/text.hpp"

namespace plugboard::dialects::webcodex {
namespace {

constexpr int kMaxDepth = 16;  // The root is at 0, and a scalar counts as a level.
constexpr std::size_t kMaxNodes = 4096;
constexpr std::size_t kMaxKeyBytes = 1024;

std::optional<std::string> check_nodes(const nlohmann::json& value, int depth, std::size_t& nodes) {
  if (depth > kMaxDepth) return fmt::format("nests deeper than {} levels", kMaxDepth);
  if (++nodes > kMaxNodes) return fmt::format("has more than {} values in it", kMaxNodes);
  if (!value.is_structured()) return std::nullopt;
  for (auto member = value.begin(); member != value.end(); ++member) {
    if (value.is_object() && (member.key().size() > kMaxKeyBytes || wire::printable(member.key()) != member.key())) {
      return fmt::format("has the key {}, but a key may have {} bytes and no control character",
                         wire::quote(member.key(), 40), kMaxKeyBytes);
    }
    if (auto problem = check_nodes(*member, depth + 1, nodes)) return problem;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> check_json_limits(const nlohmann::json& value, std::size_t max_bytes) {
  const std::size_t size = value.dump().size();
  if (size > max_bytes) return fmt::format("is {} bytes, over the limit of {}", size, max_bytes);
  std::size_t nodes = 0;
  return check_nodes(value, 0, nodes);
}

std::optional<std::string> check_text(std::string_view text, std::size_t least_bytes, std::size_t most_bytes) {
  if (text.size() < least_bytes || text.size() > most_bytes) {
    return fmt::format("must be {} to {} bytes, but is {}", least_bytes, most_bytes, text.size());
  }
  for (std::size_t at = 0; at < text.size(); ++at) {
    // U+0080 to U+009F are C2 followed by their own value.
    const bool is_c1 = text[at] == '\xc2' && static_cast<unsigned char>(text[at + 1]) < 0xa0;
    const auto code = static_cast<unsigned char>(text[is_c1 ? at + 1 : at]);
    if (is_c1 || code == 0x7f || (code < 0x20 && code != '\n' && code != '\r' && code != '\t')) {
      return fmt::format("has the control character U+{:04X} at byte {}", code, at);
    }
  }
  return std::nullopt;
}

}  // namespace plugboard::dialects::webcodex
