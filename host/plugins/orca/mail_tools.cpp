#include <algorithm>

#include "plugboard/orca/documents.hpp"
#include "plugboard/orca/follow_up.hpp"
#include "plugboard/orca/inbox.hpp"
#include "plugboard/orca/tool.hpp"

namespace plugboard::orca {
namespace {

using namespace std::chrono_literals;

Json send_prompt(const Request& request) {
  // Orca must be done waiting before the call's deadline, and it refuses a wait of 0.
  const auto spare = std::chrono::floor<std::chrono::seconds>(request.cli.time_left() - 3s).count();
  const Json& wanted = request["waitSubmitSeconds"];
  const auto wait = wanted.is_null() ? 0 : std::min(wanted.get<std::int64_t>(), spare);
  return request.mutate({"terminal",
                         "send",
                         {{"terminal", request["terminal"]},
                          {"text", request["text"]},
                          {"enter", true},
                          {"wait-submit", wait > 0 ? Json(wait) : Json()}},
                         45s});
}

std::string id_in(const std::string& address) { return address.substr(address.find(':') + 1); }

bool is_address(const std::string& recipient) {
  const std::string id = id_in(recipient);
  const auto is_allowed = [](unsigned char letter) { return std::isalnum(letter) || letter == '_' || letter == '-'; };
  return (recipient.starts_with("run:") || recipient.starts_with("dispatch:")) && !id.empty() &&
         std::ranges::all_of(id, is_allowed);
}

Json send_message(const Request& request) {
  const std::string recipient = request["recipient"];
  if (!is_address(recipient)) throw Failure("invalid_arguments", "recipient must be run:<id> or dispatch:<id>");
  const Command send{"orchestration",
                     "send",
                     {{"run", request["runId"]},
                      {"from", request["fromTerminal"]},
                      {"to", recipient},
                      {"subject", request["subject"]},
                      {"body", request["body"]},
                      {"type", request["type"]}}};
  if (recipient.starts_with("run:")) return request.mutate(send);
  return send_to_worker(request, id_in(recipient), send);
}

Json reply_message(const Request& request) {
  return request.mutate({"orchestration",
                         "reply",
                         {{"id", request["messageId"]}, {"body", request["body"]}, {"from", request["fromTerminal"]}}});
}

}  // namespace

std::vector<Tool> mail_tools() {
  return {
      {"send_prompt",
       Kind::effectful,
       "Types text into a terminal, and presses Enter. That it was accepted does not mean that the agent has acted.",
       {text("terminal", 128, "A terminal's handle, such as a worker's agentTerminalHandle"),
        text("text", 8192, "What to type"), retry_request(),
        number("waitSubmitSeconds", {0, 30}, {}, "How long to watch for the agent's turn to start")},
       send_prompt},
      {"send_message",
       Kind::effectful,
       "Puts a message in the inbox of a worker or a Run. If the worker has ended, also by a stop, or finishes without "
       "reading it, a current Orca starts a follow-up worker for a status, dispatch or handoff. When that happens at "
       "once, the result is that of a start, with followUpOf and a new dispatchId to use from then on. The same "
       "arguments never start a second one: they get the first receipt, or a refusal. After an unknown outcome, do "
       "not change them to get past that.",
       {run_id(), from_terminal(), text("recipient", 180, "dispatch:<id> or run:<id>"),
        text("subject", 256, "One line"), text("body", 8192, "The message"),
        choice("type", {"status", "dispatch", "escalation", "handoff", "decision_gate", "question"}, "status",
               "What kind of message it is. A current Orca takes escalation and decision_gate only from a worker"),
        retry_request()},
       send_message},
      {"check_messages",
       Kind::read_only,
       "Shows a Run's oldest messages that orca_ack_messages has not yet had, and changes nothing. Orca lists at most "
       "100.",
       {run_id(), from_terminal()},
       peek_at_mail},
      {"receive_delivery",
       Kind::effectful,
       "Takes a Run's oldest unread messages as a Delivery. The same one comes again until orca_ack_messages, so after "
       "a lost reply just call again. A current Orca acknowledges it at once (deliveryAcknowledged), and it is then "
       "the plugin that keeps it: always call orca_ack_messages, whatever Orca's hints say. A large Delivery comes in "
       "parts, each with a deliveryId to acknowledge.",
       {run_id(), from_terminal()},
       receive_delivery},
      {"ack_messages",
       Kind::effectful,
       "Lets go of a Delivery, or of a part, once all its messages are dealt with, and gives the next one, which must "
       "be acknowledged in its turn. To repeat this call is safe.",
       {run_id(), from_terminal(), text("deliveryId", 128, "From orca_receive_delivery or the last orca_ack_messages"),
        optional(text("retryRequest", 128, "Not needed, since a repeat is safe without it"))},
       acknowledge_delivery},
      {"reply_message",
       Kind::effectful,
       "Answers a message, such as a question on which a worker waits. Give fromTerminal, or Orca has to guess it. A "
       "current Orca refuses a reply to a finished worker's report.",
       {text("messageId", 128, "The id of the message to answer"), text("body", 8192, "The answer"),
        optional(from_terminal()), retry_request()},
       reply_message},
  };
}

}  // namespace plugboard::orca
