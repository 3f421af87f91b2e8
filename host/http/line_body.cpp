#include "plugboard/http/line_body.hpp"

namespace plugboard::http {

Response LineBody::response(std::shared_ptr<LineBody> body) {
  const bool is_ndjson = body->format_ == StreamFormat::ndjson;
  // Without the header, nginx holds the lines back.
  return {.content_type = is_ndjson ? "application/x-ndjson" : "text/event-stream",
          .headers = {{"X-Accel-Buffering", "no"}},
          .stream = std::move(body)};
}

void LineBody::append(std::string& out, std::string_view line, std::uint64_t id) const {
  if (format_ == StreamFormat::ndjson) {
    out += line;
  } else {
    out.append("id: ").append(std::to_string(id)).append("\ndata: ").append(line).append("\n");
  }
}

void LineBody::append_counted(std::string& out, std::string_view lines, std::uint64_t& last_id) const {
  while (!lines.empty()) {
    const std::size_t size = lines.find('\n') + 1;
    ++last_id;
    append(out, lines.substr(0, size), last_id);
    lines.remove_prefix(size);
  }
}

}  // namespace plugboard::http
