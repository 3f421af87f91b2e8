#include "plugboard/dialects/acp/login.hpp"

#include <algorithm>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include "plugboard/wire/text.hpp"

namespace plugboard::dialects::acp {
namespace {

using wire::JsonView;

bool asks_for_login(JsonView error) {
  constexpr int kAuthenticationRequired = -32000;
  constexpr std::size_t kSearchedBytes = 4096;
  // Agents also say it inside an "Internal error".
  constexpr std::string_view kSigns[] = {"authentication required", "authentication_error", "not authenticated",
                                         "not logged in",           "please log in",        "please run /login",
                                         "invalid api key"};
  if (error["code"].integer() == kAuthenticationRequired) return true;
  const std::string text = boost::to_lower_copy(std::string(error.raw().substr(0, kSearchedBytes)));
  return std::ranges::any_of(kSigns, [&](std::string_view sign) { return text.find(sign) != std::string::npos; });
}

std::string describe_login(JsonView method) {
  const auto [id, name, description, arguments] = method.pick("id", "name", "description", "args");
  std::string text = fmt::format("{} ({})", wire::printable(name.string(), 80), wire::quote(id.string(), 80));
  if (!description.string().empty()) text += ": " + wire::printable(description.string(), 300);
  if (method["type"].equals("terminal")) {
    text += ", by running the agent's command in a terminal";
    for (const JsonView argument : arguments.elements()) text += " " + argument.string();
  }
  return wire::printable(text, 600);
}

}  // namespace

std::optional<std::string> login_advice(const Failure& failure, JsonView initialized) {
  constexpr std::size_t kMaxMethods = 8;
  if (failure.rpc.empty() || !asks_for_login(JsonView(failure.rpc))) return std::nullopt;
  std::vector<std::string> ways;
  for (const JsonView method : initialized["authMethods"].elements()) {
    if (ways.size() < kMaxMethods) ways.push_back(describe_login(method));
  }
  if (ways.empty()) return "the agent needs a login, and names no way: log in with its own program first";
  return fmt::format("the agent needs a login, and offers: {}", fmt::join(ways, " | "));
}

}  // namespace plugboard::dialects::acp
