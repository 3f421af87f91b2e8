#include "plugboard/orca/inbox.hpp"

#include <algorithm>

#include <boost/uuid/random_generator.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <fmt/core.h>

#include "plugboard/orca/delivery.hpp"
#include "plugboard/orca/documents.hpp"
#include "plugboard/orca/inbox_file.hpp"
#include "plugboard/orca/reply.hpp"

namespace plugboard::orca {
namespace {

// Orca has no way to ask for fewer than its 50 messages.
constexpr std::size_t kMaxMailCharacters = 8 * 1024 * 1024;

std::string new_request_id() { return boost::uuids::to_string(boost::uuids::random_generator()()); }

Command check_command(const Request& request, const Json& terminal, const Json& ack, const char* flag,
                      const Json& value) {
  return {.group = "orchestration",
          .verb = "check",
          .flags = {{"run", request["runId"]}, {"terminal", terminal}, {"ack", ack}, {flag, value}},
          .max_output_characters = kMaxMailCharacters};
}

Command peek_command(const Request& request, const Json& ack = {}) {
  return check_command(request, request["fromTerminal"], ack, "peek", true);
}

// What Orca has stored of a check's reply, or null if it took no mail: Orca stores that in one step with the taking.
Json stored_receipt(const Request& request, const Check& check) {
  Json shown = request.cli.read({.group = "orchestration",
                                 .verb = "request-show",
                                 .flags = {{"request", check.request_id}},
                                 .max_output_characters = kMaxMailCharacters});
  if (is_one_of(at(shown, "result.state"), {"absent", "pending"})) return nullptr;
  if (!at(shown, "result.receipt").is_object())
    throw Failure("invalid_envelope", "Orca has no receipt to show for the check " + check.request_id);
  shown["result"] = Json(at(shown, "result.receipt"));
  return shown;
}

// The inbox of one Run, for the length of a call that may change it.
class Inbox {
 public:
  explicit Inbox(const Request& request) : request_(request), file_(request["runId"]) { file_.lock(); }

  Json receive() {
    if (const std::optional<Check> held = held_delivery())
      return hand_out(*held, {{"replayed", true}, {"acknowledged", nullptr}});
    return take({new_request_id(), request_["fromTerminal"]}, nullptr);
  }

  Json acknowledge(const Json& id) {
    std::optional<Check> held = held_delivery();
    if (!held) return acknowledge_in_orca(id);
    if (id == at(held->receipt, "result.deliveryId")) {
      if (at(held->receipt, "result.deliveryAcknowledged") != true) return acknowledge_in_orca(id);
      return take({new_request_id(), request_["fromTerminal"]}, id);
    }
    const std::size_t acknowledged_before = held->acknowledged;
    if (const std::optional<std::size_t> end = end_of_part(held->receipt, id)) {
      held->acknowledged = std::max(held->acknowledged, *end);
      file_.write(*held);
    } else {
      // Orca accepts the id of an earlier Delivery, as after a lost reply, and refuses any other.
      std::ignore = request_.cli.read(peek_command(request_, id));
    }
    return hand_out(*held, {{"replayed", held->acknowledged == acknowledged_before}, {"acknowledged", id}});
  }

 private:
  [[nodiscard]] Command command_for(const Check& check) const {
    return check_command(request_, check.terminal, check.ack, "retry-request", check.request_id);
  }

  // The Delivery that the plugin keeps, if any. If the reply to the last check was lost, this gets it again.
  std::optional<Check> held_delivery() {
    std::optional<Check> check = file_.read();
    if (!check) return std::nullopt;
    // Orca refuses this unless the other terminal has become the Run's coordinator.
    if (check->terminal != request_["fromTerminal"]) std::ignore = request_.cli.read(peek_command(request_));
    if (!check->receipt.is_null()) return check;
    check->receipt = replay(*check);
    return hold_or_forget(*check) ? check : std::nullopt;
  }

  [[nodiscard]] Json replay(const Check& check) const {
    try {
      return request_.cli.consume(command_for(check));
    } catch (const Failure& failure) {
      // That this try is refused says nothing about the first.
      if (failure.effect == Effect::refused || at(failure.details, "response.error.code") == "operation_unknown")
        return stored_receipt(request_, check);
      throw recoverable(failure, check);
    }
  }

  Json acknowledge_in_orca(const Json& id) {
    const Json& retry = request_.retry_id();
    Json next = take({retry.is_null() ? new_request_id() : in_words(retry), request_["fromTerminal"], id}, id);
    if (request_.cli.orca_is_older() || !messages_of(next).empty()) return next;
    // A current Orca gives no mail with an acknowledgement.
    return take({new_request_id(), request_["fromTerminal"]}, id);
  }

  Json take(Check check, const Json& acknowledged_id) {
    file_.write(check);
    try {
      const Command command = command_for(check);
      check.receipt = check.ack.is_null() ? request_.cli.consume(command) : request_.cli.mutate(command);
    } catch (const Failure& failure) {
      if (failure.effect == Effect::unknown) throw recoverable(failure, check);
      file_.remove();
      throw;
    }
    if (hold_or_forget(check)) return hand_out(check, {{"acknowledged", acknowledged_id}});
    if (check.receipt["result"].is_object()) check.receipt["result"]["acknowledged"] = acknowledged_id;
    return request_.stamped(check.receipt);
  }

  // It is held if Orca will not deliver it again, or if it must come in parts.
  bool hold_or_forget(Check& check) {
    const bool must_hold = !messages_of(check.receipt).empty() &&
                           (is_consumed(check.receipt) || !fits_in_reply(request_.stamped(check.receipt)));
    if (!must_hold) {
      file_.remove();
      return false;
    }
    if (at(check.receipt, "result.deliveryId").is_null())
      check.receipt["result"].update({{"deliveryId", check.request_id}, {"deliveryAcknowledged", true}});
    file_.write(check);
    return true;
  }

  [[nodiscard]] Json hand_out(const Check& held, const Json& result_members) const {
    Json receipt = request_.stamped(held.receipt);
    receipt["result"].update(result_members);
    Json part = part_of(std::move(receipt), held.acknowledged);
    if (!fits_in_reply(part)) part["wholeIn"] = file_.path().string();
    return part;
  }

  [[nodiscard]] Failure recoverable(const Failure& failure, const Check& check) const {
    std::string message = fmt::format("{}. No mail is lost: make the same call again", failure.what());
    if (failure.code == "outcome_unknown")
      message = "Orca did not say how it went. No mail is lost: make the same call again";
    if (failure.code == "output_limit") {
      message = fmt::format(
          "the Delivery has over {} characters. A person reads it with the Orca CLI's `orchestration "
          "request-show --request {}`, and then deletes {}",
          kMaxMailCharacters, check.request_id, file_.path().string());
    }
    return {failure.code, message, failure.details, failure.effect};
  }

  const Request& request_;
  InboxFile file_;
};

}  // namespace

Json peek_at_mail(const Request& request) {
  Json receipt = request.read(peek_command(request));
  const std::optional<Check> check = InboxFile(request["runId"]).read();
  if (!check || !receipt["result"].is_object()) return receipt;
  const Json taken = check->receipt.is_null() ? stored_receipt(request, *check) : check->receipt;
  if (!is_consumed(taken)) return receipt;
  // To the caller, what the plugin has taken for it is still unread.
  Json unread = Json::array();
  for (std::size_t i = check->acknowledged; i < messages_of(taken).size(); ++i) unread.push_back(messages_of(taken)[i]);
  for (const Json& message : messages_of(receipt)) unread.push_back(message);
  receipt["result"].update({{"messages", unread}, {"count", unread.size()}});
  return receipt;
}

Json receive_delivery(const Request& request) { return Inbox(request).receive(); }

Json acknowledge_delivery(const Request& request) {
  std::ignore = request.retry_id();  // A bad one is refused before anything is acknowledged.
  return Inbox(request).acknowledge(request["deliveryId"]);
}

}  // namespace plugboard::orca
