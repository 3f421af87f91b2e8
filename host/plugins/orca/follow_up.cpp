#include "plugboard/orca/follow_up.hpp"

#include "plugboard/orca/documents.hpp"
#include "plugboard/orca/journal.hpp"
#include "plugboard/orca/lifecycle.hpp"
#include "plugboard/orca/shared_state.hpp"

namespace plugboard::orca {
namespace {

Intent follow_up_intent(const Request& request) {
  std::vector<std::pair<std::string, Json>> identity;
  for (const char* name : {"runId", "fromTerminal", "recipient", "subject", "body", "type"})
    identity.emplace_back(name, request[name]);
  return {"follow_up", identity};
}

// Mail for a remote worker also names a Dispatch, beside its own id.
bool is_follow_up(const Json& result) { return is_text(at(result, "dispatchId")) && at(result, "messageId").is_null(); }

// A Dispatch never goes back to work. So if it is at work now, no earlier message has found it finished.
bool may_have_launched(const Request& request, const std::string& dispatch_id) {
  Json status;
  try {
    const Json shown = request.read({"orchestration", "worker-show", {{"dispatch", dispatch_id}}});
    status = lifecycle_of(shown["result"])["dispatchStatus"];
  } catch (const Failure&) {
    if (!request.cli.orca_is_older()) throw;
  }
  return !request.cli.orca_is_older() && !is_one_of(status, {"pending", "dispatched"});
}

Json send_once(const Request& request, const std::string& dispatch_id, const Intent& intent, const Command& send) {
  const bool is_retry = !request["retryRequest"].is_null();
  if (is_retry && may_have_launched(request, dispatch_id)) {
    throw Failure("recovery_read_only_first",
                  "this worker has finished, so the message may have started a follow-up, and a launch is never "
                  "retried from here; see orca_request_status and orca_list_workers");
  }
  const Json earlier = intent.record();
  if (is_one_of(earlier["status"], {"pending", "outcome_unknown", "rejected"})) {
    const bool had_no_effect = at(earlier, "receipt.error.data.effectsApplied") == false;
    // For a retry, Orca has just been asked.
    if (is_retry || had_no_effect || !may_have_launched(request, dispatch_id)) intent.forget();
  }
  return intent.once([&] { return request.mutate(send); }, is_follow_up);
}

}  // namespace

Json send_to_worker(const Request& request, const std::string& dispatch_id, Command send) {
  const auto as_plain_mail = [&] { return request.mutate(send); };
  if (!is_one_of(request["type"], {"status", "dispatch", "handoff"})) return as_plain_mail();
  send.timeout = kLongWait;
  const Intent intent = follow_up_intent(request);
  // A record that is pending under the lock belongs to no call that is still running.
  return with_exclusive_use(
      intent.key(), request.cli, [&] { return send_once(request, dispatch_id, intent, send); }, as_plain_mail);
}

}  // namespace plugboard::orca
