#include "plugboard/inspector/failures.hpp"

#include "plugboard/rpc/peer.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::inspector {

std::string message_without_log(const Failure& failure) {
  const std::string quotation = rpc::quote_log_lines(failure.log_lines);
  std::string message = failure.message;
  if (const std::size_t at = message.rfind(quotation); at != std::string::npos) message.erase(at, quotation.size());
  return message;
}

std::string failure_json(const Failure& failure) {
  wire::ArrayWriter lines;
  for (const std::string& line : failure.log_lines) lines.string(line);
  wire::ObjectWriter json;
  json.string("code", failure.code).string("message", message_without_log(failure)).json("stderr", lines.finish());
  if (failure.outcome) json.string("outcome", to_string(*failure.outcome));
  return json.json("rpc", failure.rpc).finish();
}

}  // namespace plugboard::inspector
