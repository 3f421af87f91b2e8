#include "plugboard/dialects/acp/offer.hpp"

#include "plugboard/wire/json_writer.hpp"

namespace plugboard::dialects::acp {

std::string Offer::capabilities() const {
  wire::ObjectWriter json;
  if (files != Files::none) {
    json.json("fs", wire::ObjectWriter()
                        .boolean("readTextFile", true)
                        .boolean("writeTextFile", files == Files::read_and_write)
                        .finish());
  }
  if (terminals) json.boolean("terminal", true);
  return json.finish();
}

Offer read_offer(const Config& table) {
  table.allow_only({"fs", "terminal", "terminal_timeout"});
  Offer offer{.terminals = table["terminal"].boolean_or(false)};
  const Config files = table["fs"];
  if (files.json().is_true()) {
    offer.files = Offer::Files::read_and_write;
  } else if (files.json().equals("read")) {
    offer.files = Offer::Files::read;
  } else if (files && !files.json().is_boolean()) {
    files.fail(R"(must be true, false or "read")");
  }
  if (table["terminal_timeout"]) offer.terminal_timeout = table["terminal_timeout"].seconds();
  return offer;
}

}  // namespace plugboard::dialects::acp
