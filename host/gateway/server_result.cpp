#include "plugboard/gateway/server_result.hpp"

#include "plugboard/gateway/failures.hpp"
#include "plugboard/gateway/resource_owners.hpp"
#include "plugboard/gateway/results.hpp"
#include "plugboard/http/side_work.hpp"
#include "plugboard/rpc/memory_failures.hpp"

namespace plugboard::gateway {
namespace {

// On any thread. Nothing if the result has to be changed.
std::optional<std::string> plain_response(const ResponseForm& form, std::string_view result, bool wraps_output) {
  const wire::JsonMembers members{wire::JsonView(result)};
  if (!passes_as_it_is(form.revision, members, wraps_output)) return std::nullopt;
  return response_with(form, members);
}

void send_changed(Roster& roster, SharedPlugin& server, const RequestPtr& request, const std::string& result,
                  bool wraps_output) {
  with_offered_uris(roster, server, result,
                    [request, wraps_output](wire::JsonView whole, const UriMapper& offered_uri) {
                      request->succeed(result_of_mcp_server(*request, whole, wraps_output, offered_uri));
                    });
}

void pass_large_result_on(Roster& roster, const PluginPtr& server, const RequestPtr& request, std::string result,
                          bool wraps_output) {
  EventLoop& loop = server->context().loop();
  const auto kept = std::make_shared<const std::string>(std::move(result));
  process::Claim memory(process::MemoryBudget::of(loop), kept->size());
  const auto give_up = [request](const std::exception_ptr& /*no_memory*/) {
    fail_request(*request, rpc::allocation_failed_for("the result").with(Outcome::completed));
  };
  const auto send = [weak = std::weak_ptr(server), request, kept, wraps_output, give_up](
                        Roster& all, std::optional<std::string> response) {
    try {
      if (response) return request->send_response(std::move(*response));
      if (const PluginPtr alive = weak.lock()) return send_changed(all, *alive, request, *kept, wraps_output);
      request->fail(wire::error_codes::kInternalError, "the call was served, but its plugin has been removed since");
    } catch (const std::bad_alloc&) {
      give_up(std::current_exception());
    }
  };
  http::run_on_side_thread(
      loop, std::move(memory),
      [form = request->form(), kept, wraps_output] { return plain_response(form, *kept, wraps_output); },
      while_alive(roster.weak_from_this(), send), give_up);
}

}  // namespace

void pass_result_on(Roster& roster, const PluginPtr& server, const RequestPtr& request, std::string result,
                    bool wraps_output) {
  // With no room it must not wait, and the request says so to the client.
  if (result.size() >= process::kLargeMessageBytes &&
      process::MemoryBudget::of(server->context().loop())->has_room_for(result.size()))
    return pass_large_result_on(roster, server, request, std::move(result), wraps_output);
  if (auto response = plain_response(request->form(), result, wraps_output))
    return request->send_response(std::move(*response));
  send_changed(roster, *server, request, result, wraps_output);
}

}  // namespace plugboard::gateway
