#include "plugboard/http/request_parser.hpp"

#include <boost/asio/error.hpp>
#include <fmt/core.h>

#include "plugboard/rpc/memory_failures.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::http {
namespace {

namespace errc = boost::system::errc;
using boost::system::error_code;
using Field = boost::beast::http::field;
using ParseError = boost::beast::http::error;

constexpr auto kOverBudget = errc::no_buffer_space;
constexpr auto kAllocationFailed = errc::not_enough_memory;

}  // namespace

error_code CountedBody::reader::append(std::string_view bytes) {
  constexpr std::size_t kGrowthFactor = 8;
  const std::size_t arrived = body_.bytes.size() + bytes.size();
  if (!body_.memory.try_set(arrived)) return make_error_code(kOverBudget);
  try {
    // Growing in a few long strides saves copies, and a mere head still reserves nothing.
    if (body_.bytes.capacity() < arrived && arrived <= announced_)
      body_.bytes.reserve(std::min(announced_, kGrowthFactor * arrived));
    body_.bytes += bytes;
  } catch (const std::bad_alloc&) {
    return make_error_code(kAllocationFailed);
  }
  return {};
}

RequestParser::RequestParser(std::size_t max_body_bytes, const std::shared_ptr<process::MemoryBudget>& budget)
    : max_body_bytes_(max_body_bytes), budget_(*budget) {
  header_limit(kMaxHeaderBytes);
  body_limit(max_body_bytes);
  get().body().memory = process::Claim(budget);
}

error_code RequestParser::take_from(boost::beast::flat_buffer& buffer) {
  error_code error;
  if (buffer.size() > 0) buffer.consume(put(buffer.data(), error));
  return error == ParseError::need_more ? error_code() : error;
}

error_code RequestParser::error_for(error_code read_error) const {
  return read_error == boost::asio::error::eof && got_some() ? ParseError::partial_message : read_error;
}

void RequestParser::on_request_impl(boost::beast::http::verb /*known*/, boost::beast::string_view method,
                                    boost::beast::string_view target, int version, error_code& /*error*/) {
  constexpr std::size_t kUsualHeaders = 8;
  head_.method = method;
  head_.target = target;
  head_.headers.reserve(kUsualHeaders);
  version_ = static_cast<unsigned>(version);
}

void RequestParser::on_field_impl(Field known, boost::beast::string_view name, boost::beast::string_view value,
                                  error_code& /*error*/) {
  const bool is_trailer = is_header_done();
  if (is_trailer) return;
  head_.headers.emplace_back(name, value);
  if (known == Field::expect && boost::beast::iequals(value, "100-continue")) expects_continue_ = true;
  if (known == Field::transfer_encoding && !boost::beast::iequals(value, "chunked")) unsupported_coding_ = value;
}

std::optional<Response> RequestParser::refusal_of_body() const {
  // Beast would take such a request to have no body, and its body for the next request.
  if (unsupported_coding_) {
    Response response = error_response(refusal(
        FailureKind::bad_request, "unsupported_transfer_coding",
        fmt::format("the Transfer-Encoding {} is not supported; only chunked is", wire::quote(*unsupported_coding_))));
    response.status = 501;
    return response;
  }
  const std::uint64_t announced = content_length().value_or(0);
  if (announced <= std::max(budget_.limit_for_large(), process::MemoryBudget::kSmallBytes)) return std::nullopt;
  return error_response(
      refusal(FailureKind::too_large, "body_too_large",
              fmt::format("a body of {} bytes can never fit: the limit of memory (--max-memory) is {}", announced,
                          budget_.limit())));
}

std::optional<Response> RequestParser::answer_to(error_code error) const {
  if (error == kOverBudget) return error_response(rpc::no_room_for("the request's body", budget_));
  if (error == kAllocationFailed) return error_response(rpc::allocation_failed_for("the request's body"));
  if (error == ParseError::body_limit) {
    return error_response(
        refusal(FailureKind::too_large, "body_too_large",
                fmt::format("the body is over the limit of {} bytes (max-body-bytes)", max_body_bytes_)));
  }
  if (error == ParseError::header_limit || error == ParseError::buffer_overflow) {
    return error_response(refusal(FailureKind::too_large, "headers_too_large",
                                  fmt::format("the headers are over the limit of {} bytes", kMaxHeaderBytes)));
  }
  if (error == ParseError::end_of_stream || error.category() != make_error_code(ParseError::bad_method).category())
    return std::nullopt;
  return error_response(refusal(FailureKind::bad_request, "invalid_http", "malformed HTTP: " + error.message()));
}

std::string RequestParser::take_body() {
  get().body().memory.set(0);
  return std::move(get().body().bytes);
}

}  // namespace plugboard::http
