#include "plugboard/orca/check.hpp"

#include <boost/uuid/random_generator.hpp>
#include <boost/uuid/uuid_io.hpp>

#include "plugboard/orca/documents.hpp"

namespace plugboard::orca {
namespace {

Command mail_command(std::string verb, std::vector<std::pair<std::string, Json>> flags) {
  return {.group = "orchestration",
          .verb = std::move(verb),
          .flags = std::move(flags),
          .max_output_characters = kMaxMailCharacters};
}

}  // namespace

Check new_check(const Request& request, const Json& ack) {
  return {boost::uuids::to_string(boost::uuids::random_generator()()), request["fromTerminal"], ack};
}

Command command_for(const Request& request, const Check& check) {
  return mail_command("check", {{"run", request["runId"]},
                                {"terminal", check.terminal},
                                {"ack", check.ack},
                                {"retry-request", check.request_id}});
}

Json stored_receipt(const Request& request, const Check& check) {
  const Json shown = request.read(mail_command("request-show", {{"request", check.request_id}}));
  if (is_one_of(at(shown, "result.state"), {"absent", "pending"})) return nullptr;
  if (!at(shown, "result.receipt").is_object())
    throw Failure("invalid_envelope", "Orca has no receipt to show for the check " + check.request_id);
  return {{"result", at(shown, "result.receipt")}, {"requestId", at(shown, "requestId")}};
}

Json peek(const Request& request) { return acknowledge_and_peek(request, nullptr); }

// To acknowledge twice does no harm, so it may be run as a read.
Json acknowledge_and_peek(const Request& request, const Json& delivery_id) {
  return request.read(mail_command(
      "check",
      {{"run", request["runId"]}, {"terminal", request["fromTerminal"]}, {"ack", delivery_id}, {"peek", true}}));
}

}  // namespace plugboard::orca
