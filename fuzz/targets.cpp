#include "plugboard/fuzz/targets.hpp"

#include <random>
#include <stdexcept>

#include <fmt/core.h>

namespace plugboard::fuzz {

std::span<const Target> all_targets() {
  static constexpr Target kTable[] = {{"typed-frames", typed_frames},
                                      {"counted-frames", counted_frames},
                                      {"lines", lines},
                                      {"scanner", scanner},
                                      {"envelopes", envelopes},
                                      {"ora-ipc", ora_ipc},
                                      {"ora", ora},
                                      {"webcodex", webcodex},
                                      {"executa", executa},
                                      {"acp", acp},
                                      {"mcp", mcp},
                                      {"schemas", schemas},
                                      {"manifests", manifests},
                                      {"scripts", scripts},
                                      {"transcripts", transcripts},
                                      {"connection", connection}};
  return kTable;
}

void require(bool holds, std::source_location where) {
  if (!holds) throw std::logic_error(fmt::format("{}:{}: the property does not hold", where.file_name(), where.line()));
}

std::vector<std::string_view> chunks_of(std::string_view bytes) {
  std::minstd_rand random(std::hash<std::string_view>()(bytes));
  const std::size_t longest = 1 + random() % 24;
  std::vector<std::string_view> chunks;
  for (; !bytes.empty(); bytes.remove_prefix(chunks.back().size()))
    chunks.push_back(bytes.substr(0, 1 + random() % longest));
  return chunks;
}

}  // namespace plugboard::fuzz
