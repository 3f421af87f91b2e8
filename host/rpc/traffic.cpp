#include "plugboard/rpc/traffic.hpp"

#include <fmt/core.h>

#include "plugboard/wire/encodings.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::rpc {

std::string Traffic::to_json() const {
  wire::ObjectWriter json;
  json.json("at", fmt::format("{}", seconds)).string("from", kSideNames[static_cast<std::size_t>(from)]);
  if (kind == Kind::end) json.boolean("end", true);
  if (exit_code) json.integer("status", *exit_code);
  if (signal) json.integer("signal", *signal);
  if (kind == Kind::bytes && wire::find_invalid_utf8(data))
    return json.string("base64", wire::to_base64(data)).finish();
  if (kind == Kind::bytes) json.string("text", data);
  if (kind != Kind::message) return json.finish();
  wire::ArrayWriter offsets;
  for (const std::size_t offset : splits) offsets.json(std::to_string(offset));
  json.json("splits", splits.empty() ? "" : offsets.finish()).json("joinsNext", joins_next ? "true" : "");
  return json.verbatim("message", data.find('\n') == std::string::npos ? data : wire::compact(data)).finish();
}

wire::Envelope Traffic::envelope() const {
  wire::Envelope slices;
  if (kind == Kind::message) std::ignore = wire::parse_envelope(data, {.max_depth = 256}, slices);
  return slices;
}

std::string Traffic::bytes(wire::Framing framing) const {
  return kind == Kind::message ? wire::encode_frame(framing, envelope().kind(), data) : data;
}

}  // namespace plugboard::rpc
