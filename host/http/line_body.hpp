#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "plugboard/http/streams.hpp"

namespace plugboard::http {

// A body of JSON lines, in either format of a stream.
class LineBody : public BodySource {
 public:
  explicit LineBody(StreamFormat format) : format_(format) {}

  // The response that has `body`.
  static Response response(std::shared_ptr<LineBody> body);

  [[nodiscard]] std::string_view filler() const override { return format_ == StreamFormat::ndjson ? " " : "\n"; }
  [[nodiscard]] std::string_view keep_alive() const override {
    return format_ == StreamFormat::ndjson ? "" : kEventStreamComment;
  }

 protected:
  // No more is read at a time. What the client has not taken stays at its source, whose limit then applies.
  static constexpr std::size_t kChunkBytes = 64 * 1024;

  // `line` has its line end. `id` is what a reader that has got it gives as Last-Event-ID.
  void append(std::string& out, std::string_view line, std::uint64_t id) const;
  // Gives each of `lines` the id after `last_id`, and moves that on.
  void append_counted(std::string& out, std::string_view lines, std::uint64_t& last_id) const;

 private:
  StreamFormat format_;
};

}  // namespace plugboard::http
