#include "plugboard/conformance/stream_diagnosis.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>

#include "plugboard/conformance/signs.hpp"
#include "plugboard/wire/scanner.hpp"

namespace plugboard::conformance {

std::optional<wire::Finding> diagnose_utf16(std::string_view output) {
  using namespace std::string_view_literals;
  const std::size_t at = output.find("j\0s\0o\0n\0r\0p\0c"sv);
  if (at == std::string_view::npos) return std::nullopt;
  return wire::Finding{wire::findings::kBadUtf8, "its output is UTF-16", at, signs::kUtf16};
}

// The proof is that the frame is sound once each CR LF is an LF again.
std::optional<wire::Finding> diagnose_text_mode(wire::Framing framing, std::string_view bytes) {
  const std::size_t at = bytes.find("\r\n");
  if (!has_header(framing) || at == std::string_view::npos) return std::nullopt;
  const std::string restored = boost::replace_all_copy(std::string(bytes), "\r\n", "\n");
  if (restored.size() <= wire::kFrameHeaderBytes) return std::nullopt;
  const std::size_t size = wire::announced_payload(framing, restored);
  const std::string_view payload = std::string_view(restored).substr(wire::kFrameHeaderBytes, size);
  const bool is_in_length = at < wire::kFrameHeaderBytes - 1;
  if (at >= wire::kFrameHeaderBytes + size) return std::nullopt;
  // The rest of a long frame may not have come yet. Its header is then proof enough.
  const char type = restored[wire::kFrameHeaderBytes - 1];
  const bool is_sound = payload.size() == size ? wire::is_valid_json(payload)
                                               : is_in_length && type >= 1 && type <= 3 && payload.starts_with('{');
  if (!is_sound) return std::nullopt;
  return wire::Finding{kBytesUnchanged,
                       is_in_length ? "a byte 0A in a frame's length has become 0D 0A"
                                    : "an LF in a frame's payload has become CR LF, which its length does not count",
                       at, signs::kCarriageReturnAdded};
}

wire::Finding with_code_page_named(wire::Finding finding, std::string_view payload) {
  // The é of "séance" in the Western code pages of Windows, and in those of its consoles.
  if (boost::contains(payload,
                      "s\xe9"
                      "ance-") ||
      boost::contains(payload,
                      "s\x82"
                      "ance-"))
    finding.detail = signs::kWrittenInCodePage;
  return finding;
}

}  // namespace plugboard::conformance
