#pragma once

#include <optional>
#include <string>

#include <boost/beast/core/buffers_range.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>

#include "plugboard/http/exchange.hpp"
#include "plugboard/http/response_head.hpp"
#include "plugboard/process/memory_budget.hpp"

namespace plugboard::http {

// A body for Beast that takes memory as its bytes arrive, where Beast's own takes all that is announced.
// NOLINTBEGIN(readability-identifier-naming): Beast prescribes the names.
struct CountedBody {
  struct value_type {
    std::string bytes;
    process::Claim memory;
  };

  class reader {
   public:
    template <typename Header>
    reader(Header& /*header*/, value_type& body) : body_(body) {}

    void init(const boost::optional<std::uint64_t>& announced, boost::system::error_code& error) {
      announced_ = announced.value_or(0);
      error = {};
    }
    template <typename Buffers>
    std::size_t put(const Buffers& buffers, boost::system::error_code& error) {
      const std::size_t before = body_.bytes.size();
      for (const auto buffer : boost::beast::buffers_range_ref(buffers)) {
        error = append({static_cast<const char*>(buffer.data()), buffer.size()});
        if (error) break;
      }
      return body_.bytes.size() - before;
    }
    static void finish(boost::system::error_code& error) { error = {}; }

   private:
    boost::system::error_code append(std::string_view bytes);

    value_type& body_;
    std::size_t announced_ = 0;
  };
};
// NOLINTEND(readability-identifier-naming)

// Reads one request, and knows the answer to one that cannot be read.
class RequestParser : public boost::beast::http::request_parser<CountedBody> {
 public:
  static constexpr std::uint32_t kMaxHeaderBytes = 16 * 1024;

  RequestParser(std::size_t max_body_bytes, const std::shared_ptr<process::MemoryBudget>& budget);

  // Parses what it can of the buffer, and takes that out. To need more is no error.
  boost::system::error_code take_from(boost::beast::flat_buffer& buffer);
  // What a failed read means for the request.
  [[nodiscard]] boost::system::error_code error_for(boost::system::error_code read_error) const;
  // All but the body, as far as it has been read.
  Request take_head() { return std::move(head_); }
  [[nodiscard]] unsigned version() const { return version_; }
  [[nodiscard]] bool expects_continue() const { return expects_continue_; }
  // If the head shows that the body cannot be taken.
  [[nodiscard]] std::optional<Response> refusal_of_body() const;
  // Nothing if the client has simply gone.
  [[nodiscard]] std::optional<Response> answer_to(boost::system::error_code error) const;
  [[nodiscard]] std::size_t body_bytes() const { return get().body().bytes.size(); }
  // It no longer counts against the budget: whoever keeps it counts it.
  std::string take_body();

 private:
  // These fill `head_` in place of Beast's message, which would allocate for each header only to have it copied.
  void on_request_impl(boost::beast::http::verb known, boost::beast::string_view method,
                       boost::beast::string_view target, int version, boost::system::error_code& error) override;
  void on_field_impl(boost::beast::http::field known, boost::beast::string_view name, boost::beast::string_view value,
                     boost::system::error_code& error) override;

  Request head_;
  unsigned version_ = kHttp11;
  bool expects_continue_ = false;
  std::optional<std::string> unsupported_coding_;
  std::size_t max_body_bytes_;
  const process::MemoryBudget& budget_;
};

}  // namespace plugboard::http
