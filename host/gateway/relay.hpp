#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "plugboard/gateway/questions.hpp"
#include "plugboard/gateway/request.hpp"
#include "plugboard/gateway/shared_plugin.hpp"

namespace plugboard::gateway {

// Takes one request of a client to a plugin, with its progress, its cancel and the questions that it raises. Each era
// has its own way to ask, and a client's need not be its server's.
class Relay : public std::enable_shared_from_this<Relay> {
 public:
  // Makes the call. `extras` is a JSON object of further params for an MCP server, or empty.
  using Send = std::function<void(runtime::Instance&, const Request&, std::string extras,
                                  const std::shared_ptr<CallHandle>&, ReplyHandler)>;
  // For a request that is still open. That is a later one than the first, if the client had questions to answer.
  using Finish = std::function<void(const RequestPtr&, Result<Reply>&&)>;

  static void start(const PluginPtr& plugin, RequestPtr request, Send send, Finish finish);
  // For a request whose params, a JSON object, are ready.
  static void start(const PluginPtr& plugin, RequestPtr request, std::string params, Finish finish);

  Relay(const PluginPtr& plugin, RequestPtr request, Send send, Finish finish);

  // For Traffic.
  [[nodiscard]] const RequestPtr& request() const { return request_; }
  // It does so only once.
  void tell_of_withheld_log();
  [[nodiscard]] bool can_carry(std::string_view method) const;
  // Puts a legacy server's question to a modern client. The call stays open until that comes back with the answer.
  void carry(const dialects::ReverseCall& question, dialects::ReverseResponder respond);
  [[nodiscard]] bool is_paused_with(wire::JsonView state) const { return is_paused() && state.equals(pause_id_); }

 private:
  struct Carried {
    std::string question;  // JSON.
    dialects::ReverseResponder respond;
  };

  [[nodiscard]] bool has_ended() const { return ticket_ == 0; }
  [[nodiscard]] bool is_paused() const { return !pause_id_.empty(); }
  void begin();
  // Makes this the request that gets the progress and the outcome, and whose cancel counts.
  void switch_to(RequestPtr request);
  void send_first_round();
  void send_round(std::string_view answers);
  [[nodiscard]] std::string meta_for_server() const;
  void pass_progress(wire::JsonView report);
  [[nodiscard]] std::optional<Duration> extra_time_for_questions();
  void on_reply(Result<Reply>&& reply);
  void on_cancelled();
  void end(Result<Reply>&& outcome);
  void release();
  [[nodiscard]] Failure cannot_finish(std::string_view why) const;

  // In relay_questions.cpp. A modern server's questions, for a legacy client:
  void ask_client(wire::JsonView result);
  void take_answer(const std::string& key, const dialects::ReverseAnswer& answer);
  // And a legacy server's, for a modern client:
  void pause();
  void resume(RequestPtr request);
  void drop_questions(const dialects::ReverseAnswer& why);

  SharedPlugin& plugin_;  // Whose Traffic keeps this.
  RequestPtr request_;
  Send send_;
  Finish finish_;
  std::uint64_t ticket_ = 0;  // Its key in the Traffic. 0 after its end.
  CallQueue::Turn turn_;
  std::shared_ptr<CallHandle> handle_;  // While the plugin has the call.
  std::shared_ptr<http::Meter> meter_;  // Likewise, if there are metrics.
  std::optional<double> progress_;
  bool has_told_of_withheld_log_ = false;
  Duration extra_time_given_ = {};

  int rounds_ = 0;
  std::vector<Questions::Id> asked_;
  std::map<std::string, std::string> answers_;  // Empty for one that has not come yet.
  std::string server_state_;                    // JSON, or empty.

  std::map<std::string, Carried> carried_;
  int questions_carried_ = 0;
  std::string pause_id_;                      // While it is paused. The client comes back with it as "requestState".
  std::optional<Result<Reply>> early_reply_;  // One that came during a pause.
  process::Claim early_reply_bytes_;
  std::optional<process::Timer> pause_timer_;
};

}  // namespace plugboard::gateway
