#include "plugboard/orca/inbox.hpp"

#include <fmt/core.h>

#include "plugboard/orca/delivery.hpp"
#include "plugboard/orca/documents.hpp"
#include "plugboard/orca/inbox_file.hpp"
#include "plugboard/orca/reply.hpp"
#include "plugboard/orca/shared_state.hpp"

namespace plugboard::orca {
namespace {

// For a Delivery that came in the concise view, which gives no id.
constexpr std::string_view kOwnIdPrefix = "kept-";

bool is_own_id(const Json& id) { return in_words(id).starts_with(kOwnIdPrefix); }

bool is_refusal(const Failure& failure) {
  return failure.effect == Effect::refused || at(failure.details, "response.error.code") == "operation_unknown";
}

// The inbox of one Run, for the length of a call that may change it. Its file is in one of three states:
//   none       Orca has all the mail that is not acknowledged.
//   sent       A check may have taken mail, and its reply has not come.
//   held       The reply has come, and Orca will not give it again or it must go out in parts.
class Inbox {
 public:
  Inbox(const Request& request, const InboxFile& file) : request_(request), file_(file) {}

  Json receive() {
    load();
    if (held_) return hand_out({{"replayed", true}, {"acknowledged", nullptr}});
    return take(new_check(request_), nullptr);
  }

  Json acknowledge(const Json& id) {
    load();
    if (held_ && id != at(held_->receipt, "result.deliveryId")) return acknowledge_other(id);
    const bool orca_needs_it = held_ ? !is_consumed(held_->receipt) : !is_own_id(id);
    if (orca_needs_it) {
      Json next = take(new_check(request_, id), id);
      // Only an older Orca gives the next Delivery with an acknowledgement.
      if (request_.cli.orca_is_older() || !messages_of(next).empty()) return next;
    }
    return take(new_check(request_), id);
  }

 private:
  // Reads the file, and gets a lost reply again. It leaves the state none or held.
  void load() {
    std::optional<Check> check = file_.read();
    if (!check) return;
    // Orca refuses this unless the other terminal has become the Run's coordinator.
    if (check->terminal != in_words(request_["fromTerminal"])) peek(request_);
    if (!check->receipt.is_null()) {
      held_ = std::move(check);
      return;
    }
    try {
      check->receipt = request_.cli.consume(command_for(request_, *check));
    } catch (const Failure& failure) {
      if (!is_refusal(failure)) fail_recoverably(failure, *check);
      // That this try is refused says nothing about the first.
      check->receipt = stored_receipt(request_, *check);
    }
    settle(*check);
  }

  // `id` is that of a part of the held Delivery, or of an earlier one whose acknowledgement is being repeated.
  Json acknowledge_other(const Json& id) {
    Check& held = held_.value();
    const std::size_t end = end_of_part(held.receipt, id).value_or(0);
    const bool moves_on = end > held.acknowledged;
    if (moves_on) {
      held.acknowledged = end;
      file_.write(held);
    }
    // Orca refuses an id that is no Delivery of this Run.
    if (end == 0 && !is_own_id(id)) acknowledge_and_peek(request_, id);
    return hand_out({{"replayed", !moves_on}, {"acknowledged", id}});
  }

  // Sends a new check. `acknowledged_id` is null unless the call is an acknowledgement, and so a change.
  Json take(Check check, const Json& acknowledged_id) {
    file_.write(check);
    try {
      const Command command = command_for(request_, check);
      check.receipt = acknowledged_id.is_null() ? request_.cli.consume(command) : request_.cli.mutate(command);
    } catch (const Failure& failure) {
      if (failure.effect == Effect::unknown) fail_recoverably(failure, check);
      if (failure.effect == Effect::not_sent || took_no_mail(check)) file_.remove();
      throw;
    }
    settle(check);
    if (held_) return hand_out({{"acknowledged", acknowledged_id}});
    if (check.receipt["result"].is_object()) check.receipt["result"]["acknowledged"] = acknowledged_id;
    return request_.stamped(check.receipt);
  }

  // Orca may fail after it has taken the mail.
  [[nodiscard]] bool took_no_mail(const Check& check) const {
    try {
      return stored_receipt(request_, check).is_null();
    } catch (const Failure&) {
      return false;
    }
  }

  // Moves from sent to held or none, by the check's receipt.
  void settle(Check check) {
    held_.reset();
    const bool comes_again_whole = !is_consumed(check.receipt) && fits_in_reply(request_.stamped(check.receipt));
    if (messages_of(check.receipt).empty() || comes_again_whole) return file_.remove();
    Json& result = check.receipt["result"];
    if (at(result, "deliveryId").is_null())
      result.update({{"deliveryId", std::string(kOwnIdPrefix) + check.request_id}, {"deliveryAcknowledged", true}});
    file_.write(check);
    held_ = std::move(check);
  }

  [[nodiscard]] Json hand_out(const Json& result_members) const {
    Json receipt = request_.stamped(held_.value().receipt);
    receipt["result"].update(result_members);
    Json part = part_of(std::move(receipt), held_.value().acknowledged);
    if (!fits_in_reply(part)) part["wholeIn"] = file_.path().string();
    return part;
  }

  [[noreturn]] void fail_recoverably(const Failure& failure, const Check& check) const {
    const std::string cause = failure.code == "outcome_unknown" ? "Orca did not say how it went" : failure.what();
    std::string message = "No mail is lost: make the same call again. The cause: " + cause;
    if (failure.code == "output_limit") {
      std::string last_step = "deletes " + file_.path().string();
      if (request_.cli.orca_is_older()) {
        file_.remove();
        last_step = "gives its deliveryId to orca_ack_messages";
      }
      message = fmt::format(
          "the Delivery has over {} characters. A person reads it with the Orca CLI's `orchestration "
          "request-show --request {}`, and then {}",
          kMaxMailCharacters, check.request_id, last_step);
    }
    throw Failure(failure.code, message, failure.details, failure.effect);
  }

  const Request& request_;
  const InboxFile& file_;
  std::optional<Check> held_;
};

}  // namespace

Json peek_at_mail(const Request& request) {
  Json receipt = peek(request);
  if (request.cli.orca_is_older() || !receipt["result"].is_object()) return receipt;
  const std::optional<Check> check = InboxFile(request["runId"]).read();
  if (!check) return receipt;
  const Json taken = check->receipt.is_null() ? stored_receipt(request, *check) : check->receipt;
  if (!is_consumed(taken)) return receipt;
  // To the caller, what the plugin has taken for it is still unread.
  Json unread = Json::array();
  for (std::size_t i = check->acknowledged; i < messages_of(taken).size(); ++i) unread.push_back(messages_of(taken)[i]);
  for (const Json& message : messages_of(receipt)) unread.push_back(message);
  receipt["result"].update({{"messages", unread}, {"count", unread.size()}});
  return receipt;
}

Json receive_delivery(const Request& request) {
  const InboxFile file(request["runId"]);
  return with_exclusive_use(
      file.key(), request.cli, [&] { return Inbox(request, file).receive(); },
      [&] { return request.stamped(request.cli.consume(command_for(request, new_check(request)))); });
}

Json acknowledge_delivery(const Request& request) {
  // It is only checked: the plugin has request ids of its own.
  std::ignore = request.retry_id();
  const Json& id = request["deliveryId"];
  const InboxFile file(request["runId"]);
  return with_exclusive_use(
      file.key(), request.cli, [&] { return Inbox(request, file).acknowledge(id); },
      [&] { return request.stamped(request.cli.mutate(command_for(request, new_check(request, id)))); });
}

}  // namespace plugboard::orca
