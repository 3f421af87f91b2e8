#include "plugboard/sdk/host_link.hpp"

namespace plugboard::sdk {

HostLink::HostLink(EventLoop& loop, const rpc::Protocol& protocol, rpc::Connection::Handlers handlers,
                   std::function<void(std::optional<Failure>)> on_gone)
    : HostLink(loop, process::take_protocol_streams(), protocol, std::move(handlers), std::move(on_gone)) {}

HostLink::HostLink(EventLoop& loop, process::ProtocolStreams streams, const rpc::Protocol& protocol,
                   rpc::Connection::Handlers handlers, std::function<void(std::optional<Failure>)> on_gone)
    : on_gone_(std::move(on_gone)),
      output_(loop, std::move(streams.output),
              [this] { report_gone(Failure{.message = "the host closed our stdout"}); }),
      connection_(loop, protocol, output_, "the host", reporting_close(std::move(handlers))),
      input_(
          loop, std::move(streams.input), [this](std::string_view bytes) { connection_.feed(bytes); },
          [this] {
            const auto cut_short = connection_.finding_at_end();
            report_gone(cut_short ? std::optional(rpc::protocol_failure("the host", *cut_short)) : std::nullopt);
          }) {}

rpc::Connection::Handlers HostLink::reporting_close(rpc::Connection::Handlers handlers) {
  handlers.on_closed = [this](const Failure& why) { report_gone(why); };
  return handlers;
}

void HostLink::report_gone(std::optional<Failure> why) {
  if (on_gone_) std::exchange(on_gone_, nullptr)(std::move(why));
}

}  // namespace plugboard::sdk
