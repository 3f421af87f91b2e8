#include "plugboard/dialects/acp/login.hpp"

#include <algorithm>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::dialects::acp {
namespace {

using wire::JsonView;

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

std::string advice_from(JsonView methods) {
  constexpr std::size_t kMaxMethods = 8;
  std::vector<std::string> ways;
  for (const JsonView method : methods.elements()) {
    if (ways.size() < kMaxMethods) ways.push_back(describe_login(method));
  }
  if (ways.empty()) return "the agent needs a login: log in with its own program, and then try again";
  return fmt::format("the agent needs a login, and offers: {}", fmt::join(ways, " | "));
}

}  // namespace

bool asks_for_login(JsonView error) {
  return error["code"].integer() == kAuthenticationNeeded || speaks_of_login(error);
}

bool speaks_of_login(JsonView error) {
  constexpr std::size_t kSearchedBytes = 4096;
  // Agents also say it inside an "Internal error".
  constexpr std::string_view kSigns[] = {"authentication required", "authentication_error", "not authenticated",
                                         "not logged in",           "please log in",        "please run /login",
                                         "invalid api key"};
  // These say what is wrong with the request, and may quote anything.
  constexpr std::int64_t kOtherCauses[] = {wire::error_codes::kInvalidRequest, wire::error_codes::kMethodNotFound,
                                           wire::error_codes::kInvalidParams, kResourceNotFound};
  if (std::ranges::count(kOtherCauses, error["code"].integer().value_or(0)) > 0) return false;
  const std::string text = boost::to_lower_copy(std::string(error.raw().substr(0, kSearchedBytes)));
  return std::ranges::any_of(kSigns, [&](std::string_view sign) { return text.find(sign) != std::string::npos; });
}

Failure as_login_failure(Failure failure, JsonView initialized) {
  const JsonView methods = initialized["authMethods"];
  failure.code = failure_codes::kAuthRequired;
  failure.details = wire::ObjectWriter().json("authMethods", methods.is_array() ? methods.raw() : "[]").finish();
  failure.message = fmt::format("{}; {}", advice_from(methods), failure.message);
  return failure;
}

std::optional<std::string> login_advice(const Failure& failure, JsonView initialized) {
  if (!asks_for_login(JsonView(failure.rpc))) return std::nullopt;
  return advice_from(initialized["authMethods"]);
}

}  // namespace plugboard::dialects::acp
