#pragma once

#include "plugboard/conformance/rules/common/pairing.hpp"
#include "plugboard/conformance/rules/webcodex/listing.hpp"
#include "plugboard/dialects/webcodex/protocol.hpp"

namespace plugboard::conformance::webcodex {

namespace spec = dialects::webcodex;

// What the Runner lets pass, but should not have to.
namespace findings {
inline constexpr std::string_view kUndescribed = "tools/described";
inline constexpr std::string_view kProjectBound = "tools/no-project-bound";
inline constexpr std::string_view kEarlyLimits = "result/within-early-limits";
inline constexpr std::string_view kFailureAsError = "result/failure-as-result";
}  // namespace findings

class WebCodexConversation final : public PairingConversation {
 public:
  void open(Probe& plugin) override;
  void send_random_message(Probe& plugin, MoveChoices& choices) override;
  [[nodiscard]] bool allows_overlap() const override { return false; }
  std::size_t largest_request(Probe& plugin) override;
  std::vector<SafeCall> allowed_calls(Probe& plugin) override;
  const Message& make_call(Probe& plugin, const SafeCall& call) override;
  [[nodiscard]] bool has_succeeded(const Message& reply) const override;

  [[nodiscard]] const spec::Catalogue& catalogue() const { return listing_.catalogue; }
  [[nodiscard]] wire::JsonView tools() const { return wire::JsonView(listing_.tools); }
  // Why the Runner would not send this call, if it would not.
  [[nodiscard]] std::optional<std::string> refusal_of(const SafeCall& call) const;

 private:
  void on_answer(Probe& plugin, const Message& request, const Message& response) override;
  // The validator lets none through.
  void on_request_or_notification(Probe& /*plugin*/, const Message& /*message*/) override {}
  void on_list(Probe& plugin, const Message& response);
  void on_result(Probe& plugin, const std::string& tool, const Message& response) const;

  Listing listing_;
  bool has_listed_ = false;
};

// The Runner's timeout is three times the checker's.
inline constexpr int kRunnerPatience = 3;
std::string call_params(const SafeCall& call);

}  // namespace plugboard::conformance::webcodex
