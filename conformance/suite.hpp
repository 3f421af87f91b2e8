#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "plugboard/conformance/rule.hpp"
#include "plugboard/conformance/target.hpp"
#include "plugboard/dialects/dialect.hpp"

namespace plugboard::conformance {

// No plugin has this method, so calling it is safe. ACP keeps names with an underscore for such extensions.
inline constexpr std::string_view kUnknownMethod = "_plugboard/no-such-method";

struct RunContext;
struct Message;
class MoveChoices;

// What is particular to a dialect, for one conversation. Shared rules use it to get to the point, and it sees every
// message.
class Conversation {
 public:
  virtual ~Conversation() = default;
  // For a dialect in which the plugin speaks first.
  virtual void await_greeting(Probe& /*plugin*/) {}
  // Takes a new process to where it serves calls.
  virtual void open(Probe& plugin) = 0;
  // After `open`: starts what the plugin starts only when asked, such as its agent.
  virtual void warm_up(Probe& /*plugin*/) {}
  // In place of `warm_up`: all that comes before the first tool call or prompt, such as opening a session.
  virtual void get_ready_for_work(Probe& plugin) { warm_up(plugin); }
  // Prepares for a harmless request whose answer is likely to repeat `text`, and gives that request.
  virtual SafeCall echo_request(Probe& plugin, std::string_view text);
  // Says what a host says before it expects the process to exit.
  virtual void stop_politely(Probe& plugin) = 0;
  // Adds what the dialect puts into each of a rule's messages, leaving the rest as it is spelt.
  [[nodiscard]] virtual std::string with_dialect_members(std::string payload) const { return payload; }
  // Whether the plugin may send several messages in one array.
  [[nodiscard]] virtual bool allows_batches() const { return false; }
  virtual void on_sent(Probe& plugin, const Message& message) = 0;
  // The response that this one only points to, if it does.
  virtual std::optional<std::string> resolve_reference(Probe& /*plugin*/, const Message& /*response*/) {
    return std::nullopt;
  }
  // Checks what the envelope's validator cannot, and answers what needs an answer.
  virtual void on_received(Probe& plugin, const Message& message) = 0;

  // Sends one thing that a host may legally send now, picked by `choices`, without waiting for its answer. It calls
  // none of the plugin's own tools or methods, and sends no prompt, unless the options allow that.
  virtual void send_random_message(Probe& plugin, MoveChoices& choices) = 0;
  // Whether a host may have several calls in flight.
  [[nodiscard]] virtual bool allows_overlap() const { return true; }
  // After `open`: the size of the largest request that a host may send to this plugin.
  virtual std::size_t largest_request(Probe& plugin);

  // After `open`: the calls of the plugin's own tools or methods that the options allow. Throws CannotRun.
  virtual std::vector<SafeCall> allowed_calls(Probe& plugin);
  // Makes one of them as a host does, and waits for the answer.
  virtual const Message& make_call(Probe& plugin, const SafeCall& call);
  [[nodiscard]] virtual bool has_succeeded(const Message& reply) const;
};

// What the shared rules need to know of a dialect.
struct DialectTraits {
  // A request that does nothing. Its answer shows that all before it has been read.
  std::string_view idle_method = kUnknownMethod;
  std::string_view method_with_params = idle_method;  // One that reads its params, and does nothing without them.
  std::size_t largest_request = 0;  // That a plugin must take, in bytes, if less than the largest message.
  Duration exit_patience = std::chrono::seconds(2);
  // Harmless requests, for a plugin that does not answer the idle method. The first that it answers takes its place.
  std::vector<std::string_view> spare_methods = {};
  std::string_view shutdown_method = {};  // The last resort: a notification that makes it exit with 0.
  std::string_view query = {};  // A method that every plugin has, and that may be sent with no id to no effect.
  bool carries_credentials = false;
  std::string_view exception_finding = {};  // For a valid call that gets the error -32603, and a traceback.
  bool may_omit_null_id = false;            // In the error for a line that it cannot read.
  bool ends_at_closing_brace = false;       // No host puts white space behind a message, so no must rule does.
};

// What the checker needs to know of a dialect that has revisions.
struct RevisionTraits {
  std::span<const std::string_view> known = {};  // Newest first.
  // Those that the plugin speaks, the one that it prefers first. Without `finds_all`, it may stop at that one.
  std::vector<std::string_view> (*find_spoken)(const RunContext& run_context, bool finds_all) = nullptr;
  std::string_view usual = {};  // For a plugin that shows none, whose faults the rules then tell.
  DialectTraits (*traits_in)(std::string_view revision) = nullptr;
};

// The rules for one kind of program: a dialect's plugins, hosts, ACP clients or MCP clients.
struct Suite {
  const dialects::Dialect& dialect;
  std::vector<Rule> rules;
  std::unique_ptr<Conversation> (*make_conversation)() = nullptr;  // Only for plugins.
  DialectTraits traits = {};
  std::string_view name = dialect.name;
  std::string_view page = dialect.name;  // In the manual.
  // Who speaks in its transcripts, as their "host" and their "plugin".
  std::string_view asker = "host";
  std::string_view answerer = "plugin";
  std::string_view mock = {};  // The command that takes `--fault`, if not that of the dialect's mock.
  RevisionTraits revisions = {};
  std::string_view revision = {};  // In a copy that is for one of them.

  // That copy, with the levels and traits of the revision.
  [[nodiscard]] Suite in_revision(std::string_view chosen) const;
  [[nodiscard]] bool applies(const Rule& rule) const { return revision.empty() || rule.revisions.has(revision); }
  // Its name, and its revision if it has one.
  [[nodiscard]] std::string title() const;
  // Null if there is none.
  [[nodiscard]] const Rule* find(std::string_view id) const;
};

}  // namespace plugboard::conformance
