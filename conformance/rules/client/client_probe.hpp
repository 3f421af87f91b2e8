#pragma once

#include <deque>

#include "plugboard/conformance/driver_probe.hpp"

namespace plugboard::conformance {

// An ACP client, told to start the mock agent and prompt it. It is judged by the transcript of the two.
class ClientProbe final : public DriverProbe {
 public:
  using DriverProbe::DriverProbe;

  // Starts the client. `handlers` are those of a mock's script, with commas between.
  void run(std::string_view handlers);
  // The same for an agent that answers the prompt with these steps. Its turn stays open after them.
  void run_turn(std::string_view steps);

  // Whether it comes to be, before the client exits or `limit` passes.
  bool happens_within(const std::function<bool()>& done, Duration limit);
  // These throw Interrupted if it does not happen.
  void wait_until(const std::function<bool()>& done, const std::string& what);
  const Message& await(std::string_view method);
  const Message& await_answer(std::string_view id);
  // To the agent's first request of this method.
  const Message& await_answer_to(std::string_view method);

  // Null if there is none so far.
  [[nodiscard]] const Message* sent(std::string_view method) const;
  [[nodiscard]] const Message* answer(std::string_view id) const;
  [[nodiscard]] const std::vector<const Message*>& all_sent() const { return from_client_; }
  [[nodiscard]] bool has_closed_stdin() const { return has_closed_stdin_; }

  [[nodiscard]] bool is_opening() const override { return from_client_.empty(); }
  transcript::Transcript transcript() override;

 private:
  void catch_up();
  void take(const transcript::Entry& entry);

  std::uintmax_t bytes_read_ = 0;
  transcript::Transcript transcript_{&run_context().suite.dialect};
  std::deque<Message> messages_;
  std::vector<const Message*> from_client_;
  std::vector<const Message*> from_agent_;
  bool has_closed_stdin_ = false;
};

}  // namespace plugboard::conformance
