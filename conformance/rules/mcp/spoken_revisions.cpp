#include <algorithm>

#include <fmt/core.h>

#include "plugboard/conformance/rules/mcp/conversation.hpp"
#include "plugboard/conformance/rules/mcp/suite.hpp"

// Nothing here is judged. What goes wrong shows again in the conversation of a rule.
namespace plugboard::conformance::mcp {
namespace {

using wire::JsonView;

class RevisionSearch {
 public:
  explicit RevisionSearch(const RunContext& run_context)
      : run_context_{run_context.target, run_context.suite, run_context.options, run_context.guardian} {}

  std::vector<std::string_view> run(bool finds_all) {
    probe();
    for (const std::string_view offer : spec::revisions::kNewestFirst) {
      if (!finds_all && !spoken_.empty()) break;
      if (spec::is_legacy(offer) && offer <= next_offer_ && std::ranges::count(spoken_, offer) == 0) try_offer(offer);
    }
    if (spoken_.empty() && refuses_handshake_as_modern_) spoken_.push_back(spec::revisions::kModern);
    if (!spoken_.empty() || unknown_revisions_.empty()) return spoken_;
    throw CannotRun(fmt::format("could not check {}: it speaks only {}, and the checker knows {} to {}",
                                run_context_.target.manifest.id, unknown_revisions_, spec::revisions::kFirst,
                                spec::revisions::kModern));
  }

 private:
  void probe() {
    Probe server(run_context_);
    try {
      const std::string id = server.request(spec::kDiscover, modern_params());
      if (!server.answers_within(id, std::min<Duration>(run_context_.options.timeout, std::chrono::seconds(2)))) {
        // It is slow, or ignores the probe. The next answer tells which.
        server.reply_unless_gone(server.request(spec::kInitialize, spec::initialize_params(next_offer_, "{}")),
                                 kStartPatience);
        server.answers_within(id, std::min<Duration>(run_context_.options.timeout, std::chrono::milliseconds(200)));
      }
      if (const Message* const reply = server.reply_so_far(id)) take_discovery(*reply);
    } catch (const Interrupted&) {
      return;
    }
  }

  void take_discovery(const Message& reply) {
    const bool is_refusal = reply.is_error(spec::error_codes::kUnsupportedVersion);
    const JsonView theirs = is_refusal ? reply.error["data"]["supported"] : reply.result["supportedVersions"];
    if (spec::has_modern(theirs)) {
      spoken_.push_back(spec::revisions::kModern);
    } else if (!theirs.elements().empty()) {
      unknown_revisions_ = describe(theirs);
    }
  }

  void try_offer(std::string_view offer) {
    Probe server(run_context_);
    try {
      const Message& reply = server.call(spec::kInitialize, spec::initialize_params(offer, "{}"), kStartPatience);
      const std::string named = reply.result["protocolVersion"].string();
      if (spec::is_legacy(named)) {
        const std::string_view known = *std::ranges::find(spec::revisions::kNewestFirst, named);
        if (std::ranges::count(spoken_, known) == 0) spoken_.push_back(known);
        // It would have named any newer one that it speaks.
        next_offer_ = std::min(next_offer_, known);
      }
      refuses_handshake_as_modern_ |= spec::has_modern(reply.error["data"]["supported"]);
      if (reply.is_error(wire::error_codes::kMethodNotFound) || refuses_handshake_as_modern_)
        give_up_on_handshake(server);
    } catch (const Interrupted&) {
      next_offer_ = "";
    }
  }

  // A modern server may also lack server/discover, which is then its fault.
  void give_up_on_handshake(Probe& server) {
    next_offer_ = "";
    if (spoken_.empty() && !refuses_handshake_as_modern_)
      refuses_handshake_as_modern_ = server.call(spec::kListTools, modern_params()).result["resultType"].present();
  }

  RunContext run_context_;  // With a ledger of its own.
  std::vector<std::string_view> spoken_;
  std::string_view next_offer_ = spec::revisions::kLastLegacy;  // The newest that is still worth making.
  std::string unknown_revisions_;
  bool refuses_handshake_as_modern_ = false;
};

}  // namespace

std::vector<std::string_view> find_spoken_revisions(const RunContext& run_context, bool finds_all) {
  return RevisionSearch(run_context).run(finds_all);
}

}  // namespace plugboard::conformance::mcp
