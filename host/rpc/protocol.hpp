#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "plugboard/rpc/result.hpp"
#include "plugboard/wire/envelope.hpp"
#include "plugboard/wire/framing.hpp"

namespace plugboard::rpc {

// How one side of a dialect speaks JSON-RPC. The host and the checker read messages through the same one.
struct Protocol {
  // It may be called on any thread.
  using Validator = std::optional<wire::Finding> (*)(const wire::Envelope&, std::optional<wire::MessageKind> framed_as);

  enum class BadMessage {
    ends_connection,
    is_skipped,  // And noted. If it can be told which call it answers, that call fails.
  };

  wire::Framing framing;
  std::size_t max_message_bytes;
  wire::JsonRules json;
  Validator validate;
  BadMessage bad_message = BadMessage::ends_connection;
  std::string_view id_prefix = {};  // Our ids are strings with this prefix; with none, integers.
  std::uint64_t first_id = 1;
  // For a reply to no open call. One to a call that we gave up on not long ago is always skipped.
  BadMessage stray_reply = BadMessage::is_skipped;
  bool speaks_only_when_asked = false;  // Any message while no call is open ends the connection.
  Validator validate_sent = nullptr;    // If our messages have other rules than the peer's.

  [[nodiscard]] std::optional<wire::Finding> read(const wire::Frame& frame, wire::Envelope& envelope) const;

  // The id of our request `number`: as text, as JSON, and back from the JSON of a response.
  [[nodiscard]] std::string id_text(std::uint64_t number) const;
  [[nodiscard]] std::string id_json(std::uint64_t number) const;
  [[nodiscard]] std::optional<std::uint64_t> id_number(wire::JsonView id) const;
};

// The finding in words, with its offset.
std::string describe(const wire::Finding& finding);

// `peer` is the subject of the message, such as `plugin "weather"`.
Failure protocol_failure(std::string_view peer, const wire::Finding& finding);

// A JSON-RPC error object in words, as "error CODE: MESSAGE", with its data.
std::string describe_error(wire::JsonView error);

// What a valid response means for the call of `method` that it answers.
Result<Reply> to_reply(std::string_view peer, std::string_view method, std::string request_id,
                       const wire::Envelope& response);

}  // namespace plugboard::rpc
