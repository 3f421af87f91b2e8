#pragma once

#include <source_location>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace plugboard::fuzz {

// Each throws std::logic_error if a property does not hold. Its corpus is fuzz/corpus/<name>/.
struct Target {
  std::string_view name;
  void (*run)(std::string_view input);
};
std::span<const Target> all_targets();

void require(bool holds, std::source_location where = std::source_location::current());

// Cuts `bytes` into pieces, in a way that depends on the bytes alone.
std::vector<std::string_view> chunks_of(std::string_view bytes);

void typed_frames(std::string_view input);
void counted_frames(std::string_view input);
void lines(std::string_view input);
void scanner(std::string_view input);
void envelopes(std::string_view input);
void ora_ipc(std::string_view input);
void ora(std::string_view input);
void webcodex(std::string_view input);
void executa(std::string_view input);
void acp(std::string_view input);
void mcp(std::string_view input);
void schemas(std::string_view input);
void manifests(std::string_view input);
void scripts(std::string_view input);
void transcripts(std::string_view input);
void connection(std::string_view input);

}  // namespace plugboard::fuzz
