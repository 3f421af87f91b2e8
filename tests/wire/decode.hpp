#pragma once

#include <string>
#include <vector>

#include "plugboard/wire/framing.hpp"

namespace plugboard::wire {

// Feeds the chunks to a decoder, and logs each frame as "kind:payload" and each finding as "!code".
inline std::vector<std::string> decode(Framing framing, const std::vector<std::string>& chunks, std::size_t limit) {
  FrameDecoder decoder(framing, limit);
  std::vector<std::string> log;
  for (std::string_view chunk : chunks) {
    while (!chunk.empty()) {
      const auto event = decoder.next(chunk);
      if (const auto* frame = std::get_if<Frame>(&event)) {
        log.push_back((frame->kind ? std::to_string(static_cast<int>(*frame->kind)) : "") + ":" +
                      std::string(frame->payload));
      }
      if (const auto* finding = std::get_if<Finding>(&event)) log.push_back("!" + std::string(finding->code));
    }
  }
  if (const auto finding = decoder.finish()) log.push_back("!" + std::string(finding->code));
  return log;
}

}  // namespace plugboard::wire
