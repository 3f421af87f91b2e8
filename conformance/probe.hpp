#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "plugboard/conformance/subject.hpp"
#include "plugboard/process/log_ring.hpp"
#include "plugboard/process/subprocess.hpp"
#include "plugboard/rpc/traffic_tap.hpp"
#include "plugboard/transcript/transcript.hpp"

namespace plugboard::conformance {

inline constexpr std::string_view kUnflushed = "framing/flushed";
inline constexpr std::string_view kJoinedInput = "framing/joined-input";

// How many timeouts an agent gets for a call, and for a turn.
inline constexpr int kAgentPatience = 3;
inline constexpr int kTurnPatience = 12;

// One conversation with a fresh process of the plugin, in plain blocking calls. The process starts at the first use.
// Every message is read through the host's own framing and validator.
class Probe final : public Subject {
 public:
  explicit Probe(const RunContext& run_context);

  [[nodiscard]] const rpc::Protocol& protocol() const { return run_context().suite.dialect.protocol; }
  // The suite's idle method, or what stands in for it with this plugin.
  [[nodiscard]] std::string_view idle_method() const;
  // Whether that is the shutdown method. Then `idle_message` and `await_idle` work only as a conversation's last step.
  [[nodiscard]] bool idle_is_shutdown() const { return idle_method() == run_context().suite.traits.shutdown_method; }
  [[nodiscard]] EventLoop& loop() const { return *loop_; }
  template <typename Dialect>
  Dialect& conversation() {
    return dynamic_cast<Dialect&>(*conversation_);
  }

  // The dialect's handshake, which is made only once, and its request to stop.
  void await_greeting() { conversation_->await_greeting(*this); }
  void open();
  // Runs steps that have worked in an earlier conversation. If they fail now, the rule is tried again alone.
  void set_up(const std::function<void()>& steps);
  void stop_politely() { conversation_->stop_politely(*this); }
  // Ends this process, and goes on with a fresh one. What that shows counts as this conversation's.
  Verdict start_over(const std::function<Verdict(Probe&)>& converse);
  // Provokes, and from now on puts a response that answers no request in `strays`, in place of a finding.
  void collect_strays();
  [[nodiscard]] const std::vector<const Message*>& strays() const { return strays_; }
  // A plugin that cannot read a request, or alters its id, answers with a stray.
  [[nodiscard]] bool has_reply_or_stray(const std::string& id) const { return reply_so_far(id) || !strays_.empty(); }

  // Ids and params are JSON.
  std::string next_id() { return protocol().id_json(next_id_++); }
  void skip_ids(std::uint64_t count) { next_id_ += count; }
  // Records `payload` as sent, and returns the bytes that carry it, for `write`.
  std::string frame(std::string payload);
  void write(std::string bytes);
  // The plugin has read each piece before the next is written.
  void write_pieces(const std::vector<std::string>& pieces, int patience = 1);
  // From now on `request` and `notify` hand their bytes to this, in place of `write`.
  void deliver_with(std::function<void(std::string bytes)> deliver) { deliver_ = std::move(deliver); }
  // Returns the request's id.
  std::string request(std::string_view method, std::string_view params = {});
  void notify(std::string_view method, std::string_view params = {});

  // These throw Interrupted if no answer comes. `patience` is in multiples of the timeout.
  const Message& reply_to(const std::string& id, int patience = 1);
  const Message& call(std::string_view method, std::string_view params = {}, int patience = 1);
  // Also throws if the answer is an error.
  const Message& succeed(std::string_view method, std::string_view params = {}, int patience = 1);
  // A message that does nothing, for `frame`, and the wait for the sign that it was understood.
  [[nodiscard]] std::string idle_message(const std::string& id, std::string_view params = "{}") const;
  void await_idle(const std::string& id, int patience = 1);
  void round_trip();
  // The same, for a rule that is not about that answer, and so goes on without it.
  void catch_up();
  // `about`, for the latest answer so far. There must be one.
  [[nodiscard]] Verdict about_last_answer(Verdict verdict) const { return about(*last_answer_, std::move(verdict)); }
  // Null if it has not come yet.
  [[nodiscard]] const Message* reply_so_far(const std::string& id) const;
  // Null if the plugin exited, or broke the protocol, in place of answering. Throws only if it does nothing.
  const Message* reply_unless_gone(const std::string& id, int patience = 1);

  // The answer to a request that was given to `frame`, by its transcript::pairing_key.
  const Message& reply_by_key(const std::string& key, int patience = 1);
  // For a request that has been cancelled, or stays open on purpose. `oldest_unanswered` and `await_all` leave it out.
  void expect_no_answer(wire::JsonView id);
  // Null if there is none.
  [[nodiscard]] const Message* oldest_unanswered() const;
  // Waits for the answer to every request so far.
  void await_all(int patience);
  // Until the plugin has sent a notification, or for `limit`. False if it has not.
  bool wait_for_notification(Duration limit);
  // Until `done`, the exit or a fatal fault, or for `limit`. Whether it is done.
  bool happens_within(const std::function<bool()>& done, Duration limit);
  bool answers_within(const std::string& id, Duration limit);
  // Until `done`, and throws Interrupted, saying that `what` did not happen, if that does not come.
  void wait_until(const std::function<bool()>& done, const std::string& what, int patience = 1);
  // The plugin's requests, carried or not, in their order.
  [[nodiscard]] const std::vector<const Message*>& requests_received() const { return requests_received_; }
  // Sends what a message of the plugin calls for, unless a transcript is speaking for the host.
  void answer(std::string payload);

  // A transcript supplies all that the host says. Offline it supplies the plugin's part too, and no process starts.
  enum class Speaker { rule, transcript, offline_transcript };
  void set_speaker(Speaker speaker) { speaker_ = speaker; }
  [[nodiscard]] bool speaks_for_host() const { return speaker_ == Speaker::rule; }
  [[nodiscard]] bool is_offline() const { return speaker_ == Speaker::offline_transcript; }
  // These take what passes through the pipes. Offline, the reader of the transcript calls them.
  void note(transcript::Side side, std::string_view bytes);
  void on_output(std::string_view bytes);
  void on_log(std::string_view bytes);
  void on_exit(process::ExitStatus status);
  // Throws Interrupted if the plugin has broken the protocol.
  void check_unbroken() const;
  // It stops after its first MiB, unless `keep_whole_transcript` was called.
  transcript::Transcript transcript() override;
  void keep_whole_transcript() { keeps_whole_transcript_ = true; }

  void close_stdin();
  void terminate();
  // Nothing if it is still running after `limit`.
  std::optional<process::ExitStatus> wait_for_exit(Duration limit);
  // Once it has exited: the processes of its group that outlive it.
  std::vector<std::string> survivors();
  // Closes stdin, and reads what the plugin still writes until it exits.
  void finish();
  // Whether its processes use a processor at this moment.
  [[nodiscard]] bool is_busy() const;
  // For an exit or a silence: a failure with how the process stands now, and with its stderr.
  [[nodiscard]] Verdict breakdown(const std::string& message) const;
  // What may explain a breakdown: a request that was refused, and the line of its stderr that tells most.
  [[nodiscard]] std::string quote_log() const;
  // After an answer: its stderr since the last request, if that has a traceback.
  std::vector<std::string> traceback_of_request();

  // Redacts `secret`, and records `finding` if it appears on stderr.
  void watch_log_for(const std::string& secret, wire::Finding finding);

  // Records a finding that ends the conversation.
  void break_off(wire::Finding finding, const Message& message, wire::JsonView part);
  [[nodiscard]] bool is_opening() const override { return is_setting_up_ || !has_spoken_; }

 private:
  struct Request {
    std::string method;
    const Message* sent;
    const Message* reply = nullptr;
    bool was_answered_in_text = false;  // That may have been a log of the answer, which then follows.
    bool needs_answer = true;

    // Any other error may be how a plugin gives up a call at the end of its input.
    [[nodiscard]] bool is_really_answered() const {
      return reply && (reply->result.present() || reply->is_error(wire::error_codes::kMethodNotFound));
    }
  };

  void start();
  const Message& keep(std::string payload);
  void keep_entry(transcript::Entry entry);
  [[nodiscard]] std::size_t transcript_limit() const;

  // Reading the output, in probe_output.cpp.
  void decode(std::string_view bytes);
  void on_frame(const wire::Frame& frame, std::string_view following);
  void on_message(std::string payload);
  void on_response(const Message& response);
  bool try_set_aside(const wire::Frame& frame);
  void on_bad_frame(const wire::Frame& frame, const wire::Finding& finding, std::string_view following);
  void on_stray_text(const wire::Finding& finding, std::string_view text);
  bool go_on_with_repaired(const wire::Frame& frame, wire::Finding finding);
  bool is_spoilt_by_text_mode(const wire::Frame& frame, std::string_view following);
  void read_again_by_braces(std::string bytes);
  void break_off(wire::Finding finding, std::string_view bytes);
  void judge_unfinished_output();

  // The start, in probe_start.cpp.
  void await_start(Duration limit);
  [[nodiscard]] Duration start_allowance(Duration limit) const;
  enum class Questions { choices, any };
  void refuse_if_it_asks(Questions which = Questions::any) const;
  void refuse_if_it_cannot_start() const;
  void look_for_unflushed_greeting(const std::function<bool()>& is_over);

  // Waiting, in probe_waiting.cpp.
  bool run_until(const std::function<bool()>& done, Duration limit);
  bool poll_until(const std::function<bool()>& done, Duration limit);
  void look_into_silence(const std::function<bool()>& is_over);
  bool await(const std::function<bool()>& done, Duration limit);
  [[nodiscard]] std::size_t unread_input() const {
    return process_->input().queued_bytes() + process_->input().unread_bytes();
  }
  bool only_waits_for_input();
  std::string describe_wait(Duration limit);
  [[nodiscard]] Ending ending() const;
  void look_for_unflushed_output(const std::function<bool()>& has_come, const std::string& what);
  [[noreturn]] void explain_silence(const Request& request, Duration waited);

  // After this long without an answer, the checker looks for a reason that more waiting would not mend.
  static constexpr auto kSuspiciousSilence = std::chrono::seconds(2);
  // For what a process does in the moment of exiting: flushing its buffers, closing its pipes, ending its children.
  static constexpr auto kLastMoment = std::chrono::milliseconds(500);
  static constexpr std::size_t kMaxKeptBytes = 256 * 1024 * 1024;

  std::shared_ptr<EventLoop> loop_ = process::make_event_loop();
  std::unique_ptr<Conversation> conversation_;
  std::shared_ptr<process::Subprocess> process_;
  process::LogRing log_;
  process::LogRing log_since_answer_;
  process::LogRing log_since_request_;
  std::string log_tail_;
  std::map<std::string, wire::Finding> watched_secrets_;
  std::string early_output_;  // The end of what it wrote before its first message.
  Clock::time_point launched_;
  std::size_t written_bytes_ = 0;
  wire::FrameDecoder decoder_;
  std::string undecoded_;                  // What a new decoder is to read first.
  std::optional<Observation> stray_text_;  // Until the plugin has shown that it speaks the protocol at all.
  std::size_t skipped_bytes_ = 0;
  std::deque<Message> messages_;
  std::size_t kept_bytes_ = 0;
  std::map<std::string, Request> requests_;  // By transcript::pairing_key.
  std::vector<const Message*> requests_received_;
  const Message* last_answer_ = nullptr;
  std::optional<std::string> held_answers_;  // While a message of ours is half written.
  std::string last_refusal_;
  std::size_t notifications_ = 0;
  std::function<void(std::string)> deliver_ = [this](std::string bytes) { write(std::move(bytes)); };
  transcript::Transcript transcript_;
  rpc::TrafficTap tap_;
  std::size_t recorded_bytes_ = 0;
  Speaker speaker_ = Speaker::rule;
  bool keeps_whole_transcript_ = false;
  std::uint64_t next_id_ = 1;  // A rule of its own tries the id 0.
  std::vector<const Message*> strays_;
  std::optional<Interrupted> broken_;
  std::optional<process::ExitStatus> exit_;
  bool stdout_closed_ = false;
  bool collects_strays_ = false;
  bool reads_by_braces_ = false;
  bool is_in_stray_text_ = false;
  bool has_started_ = false;
  bool has_spoken_ = false;
  bool is_open_ = false;
  bool is_setting_up_ = false;
};

}  // namespace plugboard::conformance
