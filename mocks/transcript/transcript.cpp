#include "plugboard/transcript/transcript.hpp"

#include <fmt/core.h>

#include "plugboard/transcript/json_edit.hpp"
#include "plugboard/wire/encodings.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::transcript {
namespace {

using dialects::Config;
using dialects::ConfigError;

const std::vector<std::string_view> kSides(std::begin(rpc::kSideNames), std::end(rpc::kSideNames));
// A line is a message of the deepest kind, inside an entry.
constexpr wire::JsonRules kLineRules{.max_depth = 256};

Entry read_entry(const Config& line) {
  Entry entry{static_cast<Side>(line["from"].choice(kSides)), Entry::Kind::bytes};
  entry.seconds = line["at"].json().number().value_or(0);
  if (const Config message = line["message"]) {
    message.expect(wire::JsonKind::object);
    entry.kind = Entry::Kind::message;
    entry.data = message.json().raw();
    for (const Config& offset : line["splits"].elements()) {
      const auto previous = entry.splits.empty() ? 0 : static_cast<std::int64_t>(entry.splits.back());
      entry.splits.push_back(offset.integer(previous + 1, INT32_MAX));
    }
    entry.joins_next = line["joinsNext"].boolean_or(false);
  } else if (line["end"]) {
    entry.kind = Entry::Kind::end;
    if (line["status"]) entry.exit_code = line["status"].integer(INT32_MIN, INT32_MAX);
    if (line["signal"]) entry.signal = line["signal"].integer(1, 127);
  } else if (line["base64"]) {
    const auto bytes = wire::from_base64(line["base64"].string());
    if (!bytes) line["base64"].fail("must be padded base64");
    entry.data = *bytes;
  } else {
    entry.data = line["text"].string();
  }
  return entry;
}

Transcript read_header(const Config& line) {
  if (!line["transcript"]) line.fail(R"(is no transcript: its first line must have "transcript" and "dialect")");
  if (line["transcript"].integer(1, INT64_MAX) > kFormatVersion) {
    line["transcript"].fail(
        fmt::format("is newer than this program, which reads transcripts up to version {}", kFormatVersion));
  }
  Transcript transcript{dialects::all_dialects()[line["dialect"].choice(dialects::dialect_names())]};
  if (line["seed"]) transcript.seed = line["seed"].integer(0, INT64_MAX);
  return transcript;
}

}  // namespace

Transcript Transcript::load(const std::filesystem::path& file) {
  return parse(dialects::read_file(file, kMaxFileBytes), file);
}

Transcript Transcript::parse(std::string_view text, const std::filesystem::path& file) {
  std::optional<Transcript> transcript;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    const bool is_whole = line.size() < text.size();
    text.remove_prefix(line.size() + (is_whole ? 1 : 0));
    if (!wire::JsonView(line).present()) continue;
    // A crash can cut only the last line.
    if (transcript && !is_whole && wire::scan(line, kLineRules)) {
      transcript->cut_short = true;
      break;
    }
    const Config json = Config::parse_line(std::string(line), number, kLineRules.max_depth, file);
    if (transcript) {
      transcript->entries.push_back(read_entry(json));
    } else {
      transcript = read_header(json);
    }
  }
  if (!transcript) throw ConfigError(file, "the file is empty");
  return std::move(*transcript);
}

std::string Transcript::header() const {
  wire::ObjectWriter json;
  json.integer("transcript", kFormatVersion).string("dialect", dialect->name);
  return json.json("seed", seed ? std::to_string(*seed) : "").finish();
}

std::string Transcript::text() const {
  std::string lines = header() + '\n';
  for (const Entry& entry : entries) lines.append(entry.to_json()).push_back('\n');
  return lines;
}

std::string with_id(const wire::Envelope& message, std::string_view id) {
  const wire::JsonView old = innermost(message).id;
  if (!old.present()) return std::string(message.whole.raw());
  return with_part_replaced(message.whole, old, id);
}

}  // namespace plugboard::transcript
