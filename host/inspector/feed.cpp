#include "plugboard/inspector/feed.hpp"

#include <fmt/core.h>

#include "plugboard/http/line_body.hpp"

namespace plugboard::inspector {

class Feed::Reader final : public http::LineBody {
 public:
  Reader(EventLoop& loop, const Sources& sources)
      : LineBody(http::StreamFormat::ndjson), loop_(loop), sources_(sources) {}

  bool read(std::string& out) override {
    const auto& [plugin, check, traffic] = sources_;
    if (plugin_version_ != plugin.version()) add(out, "plugin", plugin.to_json());
    if (check_version_ != check.version()) add(out, "check", check.to_json());
    plugin_version_ = plugin.version();
    check_version_ = check.version();
    // The page tells from the numbers that rows are missing.
    next_row_ = std::max(next_row_, traffic.first_row());
    while (out.size() < kChunkBytes && next_row_ < traffic.next_row()) {
      add(out, "row", traffic.row(next_row_));
      ++next_row_;
    }
    return true;
  }

  void when_ready(std::function<void()> on_ready) override {
    on_ready_ = std::move(on_ready);
    const auto& [plugin, check, traffic] = sources_;
    if (plugin_version_ != plugin.version() || check_version_ != check.version() || next_row_ < traffic.next_row())
      wake();
  }

  void wake() {
    if (on_ready_) process::post(loop_, std::exchange(on_ready_, nullptr));
  }

 private:
  static void add(std::string& out, std::string_view name, std::string_view json) {
    fmt::format_to(std::back_inserter(out), "{{\"{}\":{}}}\n", name, json);
  }

  EventLoop& loop_;
  Sources sources_;
  std::optional<std::uint64_t> plugin_version_;
  std::optional<std::uint64_t> check_version_;
  std::uint64_t next_row_ = 0;
  std::function<void()> on_ready_;
};

http::Response Feed::open(const Sources& sources) {
  readers_.remove_if([](const std::weak_ptr<Reader>& reader) { return reader.expired(); });
  auto reader = std::make_shared<Reader>(loop_, sources);
  readers_.emplace_back(reader);
  return http::LineBody::response(std::move(reader));
}

void Feed::announce_change() {
  for (const std::weak_ptr<Reader>& each : readers_) {
    if (const auto reader = each.lock()) reader->wake();
  }
}

}  // namespace plugboard::inspector
