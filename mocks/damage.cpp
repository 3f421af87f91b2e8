#include "plugboard/mocks/damage.hpp"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <boost/endian/conversion.hpp>
#include <boost/nowide/utf/convert.hpp>

#include "plugboard/transcript/json_edit.hpp"

namespace plugboard::mocks {

using transcript::with_member;
using wire::JsonView;

namespace {

constexpr std::string_view kTextMode = "text-mode";
constexpr std::string_view kUtf16 = "utf-16";

// Little-endian, as Windows has it.
std::string in_utf16(const std::string& text) {
  std::string bytes;
  for (const char16_t unit : boost::nowide::utf::convert_string<char16_t>(text.data(), text.data() + text.size()))
    bytes.append({static_cast<char>(unit), static_cast<char>(unit >> 8)});
  return bytes;
}

}  // namespace

Outgoing::Outgoing(wire::Framing framing, wire::MessageKind kind, std::string payload)
    : framing_(framing), kind_(kind), payload_(std::move(payload)) {}

bool Outgoing::is_target_of(JsonView damage, const Scope& scope) const {
  const JsonView only = damage["only"];
  if (!only.present()) return true;
  const std::string& written = original_.empty() ? payload_ : original_;
  return wire::is_valid_json(written) && matches(JsonView(evaluate(only, scope)), JsonView(written));
}

void Outgoing::corrupt_payload(JsonView damage, const Scope& scope) {
  const auto [set, remove, replace, prefix, suffix, pad] =
      damage.pick("set", "remove", "replace", "prefix", "suffix", "pad");
  if (original_.empty()) original_ = payload_;
  if (wire::is_valid_json(payload_)) {
    for (const auto& [path, value] : set.members()) {
      payload_ = with_member(JsonView(payload_), path.string(), evaluate(value, scope));
    }
    for (const JsonView path : remove.elements()) payload_ = with_member(JsonView(payload_), path.string(), "");
  }
  if (const auto pair = replace.elements(); !pair.empty()) {
    const std::string from = evaluate_bytes(pair[0], scope);
    if (const std::size_t at = payload_.find(from); at != std::string::npos) {
      payload_.replace(at, from.size(), evaluate_bytes(pair[1], scope));
    }
  }
  payload_ = evaluate_bytes(prefix, scope) + payload_ + evaluate_bytes(suffix, scope);
  payload_.resize(std::max(payload_.size(), static_cast<std::size_t>(pad.integer().value_or(0))), ' ');
}

void Outgoing::corrupt(JsonView damage, const Scope& scope) {
  corrupt_payload(damage, scope);
  before_ += evaluate_bytes(damage["before"], scope);
  after_ += evaluate_bytes(damage["after"], scope);
  if (const JsonView length = damage["length"]; length.equals("characters")) {
    const bool counts_type_byte = framing_ == wire::Framing::counted_frames;
    length_ = wire::count_characters(payload_) + (counts_type_byte ? 1 : 0);
  } else if (length.present()) {
    length_ = length.integer();
  }
  if (damage["frameType"].present()) frame_type_ = damage["frameType"].integer();
  length_plus_ += damage["lengthPlus"].integer().value_or(0);
  little_endian_ |= damage["littleEndian"].is_true();
  cut_ += damage["cut"].integer().value_or(0);
  copies_ *= damage["copies"].integer().value_or(1);
  if (const auto split = damage["split"].integer()) piece_size_ = static_cast<std::size_t>(*split);
  late_ |= damage["late"].is_true();
  if (damage["stream"].present()) stream_ = damage["stream"].string();
}

void Outgoing::corrupt_header(std::string& frame) const {
  auto* const header = reinterpret_cast<unsigned char*>(frame.data());
  const auto length = static_cast<std::uint32_t>(length_.value_or(boost::endian::load_big_u32(header)) + length_plus_);
  if (little_endian_) {
    boost::endian::store_little_u32(header, length);
  } else {
    boost::endian::store_big_u32(header, length);
  }
  if (frame_type_) frame[wire::kFrameHeaderBytes - 1] = static_cast<char>(*frame_type_);
}

std::string Outgoing::bytes() && {
  std::string frame = wire::encode_frame(framing_, kind_, std::move(payload_));
  if (original_.empty()) return frame;
  if (has_header(framing_)) corrupt_header(frame);
  frame.resize(frame.size() - std::min(frame.size(), static_cast<std::size_t>(cut_)));
  std::string all = before_;
  for (std::int64_t i = 0; i < copies_; ++i) all += frame;
  all += after_;
  if (stream_ == kTextMode) boost::replace_all(all, "\n", "\r\n");
  return stream_ == kUtf16 ? in_utf16(all) : all;
}

void check_damage(const Config& damage) {
  damage.expect(wire::JsonKind::object);
  damage.allow_only({"only", "always", "set", "remove", "replace", "prefix", "suffix", "pad", "before", "after",
                     "length", "lengthPlus", "littleEndian", "frameType", "cut", "copies", "split", "late", "stream"});
  constexpr std::int64_t kMost = 1 << 30;
  for (const auto& [key, value] : damage.members()) {
    if (key == "only") {
      check_pattern(value);
    } else if (key == "set") {
      value.expect(wire::JsonKind::object);
      check_value(value);
    } else if (key == "remove") {
      std::ignore = value.arguments();
    } else if (key == "replace" && value.elements().size() != 2) {
      value.fail("must be a pair: the bytes to find, and what to put in their place");
    } else if (key == "replace" || key == "prefix" || key == "suffix" || key == "before" || key == "after") {
      check_bytes(value);
    } else if (key == "always" || key == "littleEndian" || key == "late") {
      std::ignore = value.boolean();
    } else if (key == "stream") {
      std::ignore = value.choice({kTextMode, kUtf16});
    } else if (key == "length" && value.json().is_string()) {
      std::ignore = value.choice({"characters"});
    } else if (key == "length" || key == "lengthPlus") {
      std::ignore = value.integer(-2 * kMost, 4 * kMost);  // All that 32 bits hold, with a sign or without.
    } else {
      std::ignore = value.integer(0, kMost);
    }
  }
}

}  // namespace plugboard::mocks
