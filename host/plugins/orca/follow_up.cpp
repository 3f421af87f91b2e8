#include "plugboard/orca/follow_up.hpp"

#include "plugboard/orca/documents.hpp"
#include "plugboard/orca/journal.hpp"
#include "plugboard/orca/lifecycle.hpp"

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
  const Json shown = request.read({"orchestration", "worker-show", {{"dispatch", dispatch_id}}});
  const bool is_at_work = is_one_of(lifecycle_of(shown["result"])["dispatchStatus"], {"pending", "dispatched"});
  return !is_at_work && !request.cli.orca_is_older();
}

}  // namespace

Json send_to_worker(const Request& request, const std::string& dispatch_id, Command send) {
  const Intent intent = follow_up_intent(request);
  const Json record = intent.record();
  if (!request["retryRequest"].is_null() || is_unresolved(record)) {
    const bool is_in_doubt = may_have_launched(request, dispatch_id);
    if (is_in_doubt && !request["retryRequest"].is_null()) {
      throw Failure("recovery_read_only_first",
                    "this worker has finished, so the message may have started a follow-up, and a launch is never "
                    "retried from here; see orca_request_status and orca_list_workers");
    }
    if (!is_in_doubt && is_unresolved(record)) intent.forget(record);
  }
  send.timeout = kLongWait;
  return intent.once([&] { return request.mutate(send); }, is_follow_up);
}

}  // namespace plugboard::orca
