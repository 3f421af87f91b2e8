#include "plugboard/gateway/stdio_endpoint.hpp"

#include "plugboard/wire/scanner.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::gateway {

// The one channel of all requests.
class StdioEndpoint::Output final : public Channel {
 public:
  Output(const Context& context, process::Descriptor pipe, std::function<void()> on_broken)
      : writer(context.loop(), std::move(pipe), std::move(on_broken)), context_(context) {}

  bool send(std::string message) override {
    if (is_behind()) {
      if (!std::exchange(has_fallen_behind_, true)) context_.warn(std::string(kClientIsBehind));
      return false;
    }
    end(std::move(message), 0);
    return true;
  }
  void end(std::string response, int /*error_code*/) override {
    if (!response.empty()) writer.push(std::move(response) + '\n');
  }
  [[nodiscard]] bool is_behind() const { return writer.queued_bytes() > context_.host_options.streams.max_bytes; }

  process::Writer writer;

 private:
  const Context& context_;
  bool has_fallen_behind_ = false;
};

StdioEndpoint::StdioEndpoint(Gateway& gateway, process::ProtocolStreams streams)
    : gateway_(gateway),
      client_(gateway.new_sole_client()),
      output_(std::make_shared<Output>(gateway.context(), std::move(streams.output), [this] { has_ended_ = true; })),
      decoder_(wire::Framing::lines, mcp::server_protocol().max_message_bytes),
      input_(
          gateway.context().loop(), std::move(streams.input), [this](std::string_view bytes) { feed(bytes); },
          [this] { end_input(); }) {
  client_->standing_channel = output_;
}

StdioEndpoint::~StdioEndpoint() {
  client_->leave();
  output_->writer.when_drained(nullptr);
  output_->writer.close();
}

bool StdioEndpoint::has_unsent_output() const {
  return output_->writer.is_open() && output_->writer.queued_bytes() > 0;
}

void StdioEndpoint::feed(std::string_view bytes) {
  while (!has_ended_) {
    const wire::FrameDecoder::Event event = decoder_.next(bytes);
    if (std::holds_alternative<wire::FrameDecoder::NeedMore>(event)) break;
    if (const auto* const frame = std::get_if<wire::Frame>(&event)) {
      receive(frame->payload);
    } else {
      problem_ = rpc::protocol_failure("the client", std::get<wire::Finding>(event)).message;
      has_ended_ = true;
    }
  }
  // A client that does not read its answers gets to ask no more.
  if (pause_ || !output_->is_behind()) return;
  pause_ = input_.hold();
  output_->writer.when_drained([this] { pause_ = nullptr; });
}

void StdioEndpoint::receive(std::string_view line) {
  const wire::JsonView text(wire::without_byte_order_mark(line));
  if (!text.present()) return;
  const Message message = read_message(text.raw());
  if (message.is_batch()) return client_->receive_batch(message.whole, output_);
  if (!message.fault) return client_->receive(message, output_);
  // The id of a damaged response is none of the client's.
  const bool is_response = message.result.present() || message.error.present();
  client_->refuse(*output_, is_response ? wire::JsonView() : message.id, *message.fault);
}

void StdioEndpoint::end_input() {
  feed("\n");
  has_ended_ = true;
  client_->questions().give_up();
  gateway_.end_subscriptions();
}

}  // namespace plugboard::gateway
