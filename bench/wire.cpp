// The scanner, simdjson's DOM parser (which also decodes strings and numbers), and the framings.
#include <algorithm>
#include <array>

#include <benchmark/benchmark.h>
#include <simdjson.h>

#include "plugboard/dialects/ora_ipc/protocol.hpp"
#include "samples.hpp"

namespace plugboard::bench {
namespace {

using benchmark::State;
using simdjson::dom::element;
using simdjson::dom::element_type;
using wire::Framing;

void report_throughput(State& state, std::size_t bytes) {
  state.SetItemsProcessed(state.iterations());
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(bytes));
}

void scan(State& state, const std::string& params) {
  const std::string message = echo_request(params);
  const wire::JsonRules rules = dialects::ora_ipc::host_protocol().json;
  for ([[maybe_unused]] auto round : state) {
    wire::Envelope envelope;
    if (wire::parse_envelope(message, rules, envelope) || !envelope.params.is_object())
      return state.SkipWithError("refused");
    benchmark::DoNotOptimize(envelope);
  }
  report_throughput(state, message.size());
}

// `keys` is a stack that is kept between messages, as the scanner's is.
bool has_unique_keys(element value, std::vector<std::string_view>& keys) {
  if (value.type() == element_type::ARRAY) {
    const simdjson::dom::array array = value.get_array().value_unsafe();
    for (const element each : array) {
      if (!has_unique_keys(each, keys)) return false;
    }
  }
  if (value.type() != element_type::OBJECT) return true;
  const auto first = std::ssize(keys);
  const simdjson::dom::object object = value.get_object().value_unsafe();
  for (const auto [key, member] : object) {
    if (std::find(keys.begin() + first, keys.end(), key) != keys.end() || !has_unique_keys(member, keys)) return false;
    keys.push_back(key);
  }
  keys.resize(first);
  return true;
}

// Its slices are elements of its own tree. It is spared the padded copy of the input that it needs.
void scan_simdjson(State& state, const std::string& params) {
  constexpr std::array<std::string_view, 6> kKeys{"jsonrpc", "id", "method", "params", "result", "error"};
  const simdjson::padded_string message(echo_request(params));
  simdjson::dom::parser parser;
  std::vector<std::string_view> keys;
  for ([[maybe_unused]] auto round : state) {
    element root;
    if (parser.parse(message).get(root) || !root.is_object() || !has_unique_keys(root, keys))
      return state.SkipWithError("refused");
    std::array<element, kKeys.size()> members;
    const simdjson::dom::object object = root.get_object().value_unsafe();
    for (const auto [key, value] : object) {
      if (const auto* known = std::ranges::find(kKeys, key); known != kKeys.end())
        members[known - kKeys.begin()] = value;
    }
    benchmark::DoNotOptimize(members);
  }
  report_throughput(state, message.size());
}

// A stream of `messages` requests, decoded in reads of `read_size` bytes.
void decode(State& state, Framing framing, const std::string& params, int messages, std::size_t read_size) {
  std::string stream;
  for (int i = 0; i < messages; ++i) stream += encode_frame(framing, wire::MessageKind::request, echo_request(params));
  wire::FrameDecoder decoder(framing, stream.size());
  for ([[maybe_unused]] auto round : state) {
    int frames = 0;
    for (std::size_t at = 0; at < stream.size(); at += read_size) {
      for (auto bytes = std::string_view(stream).substr(at, read_size); !bytes.empty();) {
        const auto event = decoder.next(bytes);
        // The line end after a value is a blank line.
        if (const auto* frame = std::get_if<wire::Frame>(&event); frame && !frame->payload.empty()) ++frames;
      }
    }
    if (frames != messages) return state.SkipWithError("frames were lost");
  }
  report_throughput(state, stream.size());
}

BENCHMARK_CAPTURE(scan, 200B, small_params());
BENCHMARK_CAPTURE(scan, 4KB, record_params(4000));
BENCHMARK_CAPTURE(scan, 1MB, text_params(1'000'000));
BENCHMARK_CAPTURE(scan, 1MB_records, record_params(1'000'000));
BENCHMARK_CAPTURE(scan, 3MB, text_params(3'000'000));
BENCHMARK_CAPTURE(scan, 30MB, text_params(30'000'000));
BENCHMARK_CAPTURE(scan, 10k_keys, params_with_keys(10'000));
BENCHMARK_CAPTURE(scan, 100k_keys, params_with_keys(100'000));
BENCHMARK_CAPTURE(scan_simdjson, 200B, small_params());
BENCHMARK_CAPTURE(scan_simdjson, 4KB, record_params(4000));
BENCHMARK_CAPTURE(scan_simdjson, 1MB, text_params(1'000'000));
BENCHMARK_CAPTURE(scan_simdjson, 1MB_records, record_params(1'000'000));
BENCHMARK_CAPTURE(decode, typed_frames, Framing::typed_frames, small_params(), 5000, 65536);
BENCHMARK_CAPTURE(decode, counted_frames, Framing::counted_frames, small_params(), 5000, 65536);
BENCHMARK_CAPTURE(decode, lines, Framing::lines, small_params(), 5000, 65536);
BENCHMARK_CAPTURE(decode, values, Framing::values, small_params(), 5000, 65536);
BENCHMARK_CAPTURE(decode, bytewise_100KB, Framing::lines, text_params(100'000), 1, 1);
BENCHMARK_CAPTURE(decode, bytewise_1MB, Framing::lines, text_params(1'000'000), 1, 1);

}  // namespace
}  // namespace plugboard::bench
