#pragma once

#include "plugboard/conformance/rules/common/pairing.hpp"
#include "plugboard/dialects/executa/catalogue.hpp"
#include "plugboard/dialects/executa/protocol.hpp"

namespace plugboard::conformance::executa {

namespace spec = dialects::executa;

namespace findings {
inline constexpr std::string_view kFallbackCode = "initialize/result-or-not-found";
inline constexpr std::string_view kListedToolMissing = "invoke/finds-listed-tools";
inline constexpr std::string_view kSuccessFlag = "invoke/success-flag";
inline constexpr std::string_view kErrorInSuccess = "invoke/no-error-inside-success";
inline constexpr std::string_view kFailureText = "invoke/failure-has-text";
inline constexpr std::string_view kBadFile = "file-transport/valid";
inline constexpr std::string_view kLargeLine = "file-transport/used-when-large";
inline constexpr std::string_view kNotNegotiated = "reverse/only-in-v2";
inline constexpr std::string_view kUnknownReverse = "reverse/known-method";
inline constexpr std::string_view kUndeclared = "reverse/capability-declared";
inline constexpr std::string_view kUntagged = "reverse/has-invoke-id";
}  // namespace findings

class ExecutaConversation final : public PairingConversation {
 public:
  void open(Probe& plugin) override;
  std::optional<std::string> follow(Probe& plugin, const Message& response) override;
  void improvise(Probe& plugin, Dice& dice) override;

  // Sends an invoke as a host does, with the defaults filled in. Returns its id. `context` may be empty.
  std::string invoke(Probe& plugin, const SafeCall& call, std::string_view context) const;
  // How many timeouts a host waits for this tool.
  [[nodiscard]] int patience_for(const std::string& tool) const;

  [[nodiscard]] const spec::Catalogue& catalogue() const { return catalogue_; }
  [[nodiscard]] wire::JsonView manifest() const { return wire::JsonView(manifest_); }
  [[nodiscard]] bool is_v2() const {
    return wire::JsonView(handshake_)["protocolVersion"].equals(spec::kProtocolVersion);
  }

  // Storage is served from the scratch folder, and all else is refused, unless this says otherwise.
  enum class ReverseCalls { served, refused, left_open } reverse_calls = ReverseCalls::served;
  bool has_refused = false;

 private:
  void on_said(const Message& message) override {
    if (message.method.equals(spec::kInvoke)) has_invoke_id_ = message.params["context"]["invoke_id"].present();
  }
  void on_answer(Probe& plugin, const Message& request, const Message& response) override;
  void on_initiative(Probe& plugin, const Message& message) override;
  void check_reverse_call(Probe& plugin, const Message& request) const;

  std::string handshake_;
  std::string manifest_;
  spec::Catalogue catalogue_;
  bool has_invoke_id_ = false;  // The last invoke did.
};

// The least that a v2 host puts in an invoke.
inline constexpr std::string_view kUsualContext = R"({"invoke_id":"0123456789abcdef0123456789abcdef"})";
const Message& initialize(Probe& plugin);

}  // namespace plugboard::conformance::executa
