#include "plugboard/orca/delivery.hpp"

#include <fmt/core.h>

#include "plugboard/orca/documents.hpp"
#include "plugboard/orca/reply.hpp"

namespace plugboard::orca {
namespace {

const Json kNoMessages = Json::array();

std::string id_of_part(const Json& receipt, std::size_t end) {
  return fmt::format("{}-first-{}", in_words(at(receipt, "result.deliveryId")), end);
}

}  // namespace

const Json& messages_of(const Json& receipt) {
  const Json& messages = at(receipt, "result.messages");
  return messages.is_array() ? messages : kNoMessages;
}

// The concise view has no deliveryAcknowledged, and leaves the id out in its place.
bool is_consumed(const Json& receipt) {
  return at(receipt, "result.deliveryAcknowledged") == true || at(receipt, "result.deliveryId").is_null();
}

Json part_of(Json receipt, std::size_t first) {
  const Json messages = std::exchange(receipt["result"]["messages"], Json::array());
  const auto part_up_to = [&](std::size_t end) {
    Json part = receipt;
    for (std::size_t i = first; i < end; ++i) part["result"]["messages"].push_back(messages[i]);
    part["result"]["count"] = end - first;
    if (end == messages.size()) return part;
    part["result"].update({{"deliveryId", id_of_part(receipt, end)}, {"remaining", messages.size() - end}});
    part["shortened"] = {{"textIsWhole", false},
                         {"reason",
                          "The Delivery is over the Runner's limits for a result, so it comes in parts. Give this "
                          "part's deliveryId to orca_ack_messages for the next."}};
    return part;
  };
  std::size_t end = first + 1;
  while (end < messages.size() && fits_in_reply(part_up_to(end + 1))) ++end;
  return part_up_to(end);
}

std::optional<std::size_t> end_of_part(const Json& receipt, const Json& id) {
  for (std::size_t end = 1; end < messages_of(receipt).size(); ++end) {
    if (id == id_of_part(receipt, end)) return end;
  }
  return std::nullopt;
}

}  // namespace plugboard::orca
