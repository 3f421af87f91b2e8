#pragma once

#include "plugboard/conformance/rules/common/calling_back.hpp"
#include "plugboard/conformance/rules/common/pairing.hpp"
#include "plugboard/conformance/rules/executa/description.hpp"
#include "plugboard/dialects/executa/protocol.hpp"

namespace plugboard::conformance::executa {

namespace spec = dialects::executa;

namespace findings {
inline constexpr std::string_view kFallbackCode = "initialize/result-or-not-found";
inline constexpr std::string_view kListedToolMissing = "invoke/finds-listed-tools";
inline constexpr std::string_view kSuccessFlag = "invoke/success-flag";
inline constexpr std::string_view kErrorInSuccess = "invoke/no-error-inside-success";
inline constexpr std::string_view kFailureText = "invoke/failure-has-text";
inline constexpr std::string_view kException = "invoke/no-exception";
inline constexpr std::string_view kSecretLogged = "credentials/not-logged";
inline constexpr std::string_view kSecretReturned = "credentials/not-in-results";
inline constexpr std::string_view kBadFile = "file-transport/valid";
inline constexpr std::string_view kLargeLine = "file-transport/used-when-large";
inline constexpr std::string_view kNotNegotiated = "reverse/only-in-v2";
inline constexpr std::string_view kUnknownReverse = "reverse/known-method";
inline constexpr std::string_view kReverseParams = "reverse/params-valid";
inline constexpr std::string_view kUndeclared = "reverse/capability-declared";
inline constexpr std::string_view kUndeclaredScope = "reverse/storage-scope-declared";
inline constexpr std::string_view kAppScope = "reverse/no-app-scope";
inline constexpr std::string_view kUntagged = "reverse/has-invoke-id";
}  // namespace findings

// Occasions.
inline constexpr std::string_view kHandshake = "answer to initialize";
inline constexpr std::string_view kReverseCall = "reverse call";
inline constexpr std::string_view kStorageCall = "call of the host's storage";
inline constexpr std::string_view kSecretGiven = "call with a credential or a token";

class ExecutaConversation final : public PairingConversation, public common::CallingBack {
 public:
  // Only initialize, so that a fault in describe stops no rule that can do without it.
  void open(Probe& plugin) override;
  // Asks for describe, unless that has been done.
  void warm_up(Probe& plugin) override;
  std::optional<std::string> resolve_reference(Probe& plugin, const Message& response) override;
  void send_random_message(Probe& plugin, MoveChoices& choices) override;
  std::vector<SafeCall> allowed_calls(Probe& plugin) override;
  const Message& make_call(Probe& plugin, const SafeCall& call) override;
  [[nodiscard]] bool has_succeeded(const Message& reply) const override;

  // What a host puts in an invoke: its id, tokens, and the call's credentials or else canaries, which are watched for.
  std::string full_context(Probe& plugin, const SafeCall& call);
  // The params of an invoke as a host sends them, with the defaults filled in. `context` may be empty.
  [[nodiscard]] std::string invoke_params(const SafeCall& call, std::string_view context) const;
  const Message& invoke(Probe& plugin, const SafeCall& call, std::string_view context) const;

  std::string send_call(Probe& plugin, const SafeCall& call) override;
  [[nodiscard]] int patience_for(const std::string& tool) const override;
  SafeCall request_beside(Probe& plugin, const SafeCall& open) override;
  // From --reverse, the storage in the scratch folder, or a stand-in.
  std::string answer_to(Probe& plugin, const Message& request) override;
  // A gap if its handshake says that it does call its host.
  Verdict no_reverse_call(Probe& plugin) override;

  [[nodiscard]] wire::JsonView tools() const { return wire::JsonView(description_.schemas); }
  [[nodiscard]] wire::JsonView manifest() const { return wire::JsonView(description_.manifest); }
  [[nodiscard]] bool is_v2() const {
    return wire::JsonView(handshake_)["protocolVersion"].equals(spec::kProtocolVersion);
  }
  [[nodiscard]] bool has_secrets() const { return !secrets_.empty(); }

  bool refuses_reverse_calls = false;

 private:
  void on_said(Probe& /*plugin*/, const Message& message) override {
    if (message.method.equals(spec::kInvoke)) last_invoke_ = message.params;
  }
  void on_answer(Probe& plugin, const Message& request, const Message& response) override;
  void on_initialize_answer(Probe& plugin, const Message& response);
  void on_invoke_answer(Probe& plugin, const Message& request, const Message& response) const;
  // In reverse_calls.cpp.
  void on_request_or_notification(Probe& plugin, const Message& message) override;
  [[nodiscard]] bool declares(std::string_view capability) const;
  void check_reverse_call(Probe& plugin, const Message& request) const;
  void check_storage_scope(Probe& plugin, const Message& request) const;
  // In credentials.cpp.
  void watch_for(Probe& plugin, const std::string& name, const std::string& secret);
  void look_for_secrets(Probe& plugin, const Message& request, const Message& response) const;

  std::string handshake_;
  Description description_;
  bool has_described_ = false;
  wire::JsonView last_invoke_;                  // Its params.
  std::map<std::string, std::string> secrets_;  // Their names, by value.
  std::size_t invokes_ = 0;
};

// The least that a v2 host puts in an invoke.
inline constexpr std::string_view kBareContext = R"({"invoke_id":"0123456789abcdef0123456789abcdef"})";
// After initialize and describe.
ExecutaConversation& described(Probe& plugin);
SafeCall unknown_tool_call();
// These wait for the answer, and name the call if none comes.
const Message& invoke(Probe& plugin, const SafeCall& call, std::string_view context);
const Message& invoke(Probe& plugin, const SafeCall& call);
// One allowed call of each tool that answers: the first that succeeded, if one did.
std::vector<SafeCall> one_call_of_each(Probe& plugin);

}  // namespace plugboard::conformance::executa
