#include "plugboard/http/tickets.hpp"

#include <array>
#include <charconv>

#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include "plugboard/http/urls.hpp"
#include "plugboard/process/random_id.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::http {
namespace {

std::int64_t whole_seconds(Clock::time_point time) {
  return std::chrono::ceil<std::chrono::seconds>(time.time_since_epoch()).count();
}

std::optional<std::string> signed_ticket(std::string_view token, std::string_view target, std::int64_t expiry) {
  // With a key of this process's own, a ticket is of no help in guessing the token.
  static const std::string key = process::random_id() + process::random_id();
  const auto segments = path_segments(target);
  if (!segments) return std::nullopt;
  wire::ArrayWriter terms;
  for (const std::string& segment : *segments) terms.string(segment);
  const std::string message = fmt::format("{} {} {}", expiry, terms.finish(), token);
  std::array<unsigned char, SHA256_DIGEST_LENGTH> signature{};
  if (!HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
            reinterpret_cast<const unsigned char*>(message.data()), message.size(), signature.data(), nullptr))
    throw std::bad_alloc();
  return fmt::format("{}.{:02x}", expiry, fmt::join(signature, ""));
}

}  // namespace

bool equals_secret(std::string_view given, std::string_view secret) {
  return given.size() == secret.size() && ::CRYPTO_memcmp(given.data(), secret.data(), secret.size()) == 0;
}

std::optional<std::string> make_ticket(std::string_view token, std::string_view target, Clock::time_point now) {
  return signed_ticket(token, target, whole_seconds(now + kTicketLife));
}

std::optional<std::string> check_ticket(std::string_view ticket, std::string_view token, std::string_view target,
                                        Clock::time_point now) {
  std::int64_t expiry = 0;
  std::from_chars(ticket.data(), ticket.data() + ticket.size(), expiry);
  const auto genuine = signed_ticket(token, target, expiry);
  if (!genuine || !equals_secret(ticket, *genuine))
    return "the ticket is not one that this run of the server gave for this path";
  if (whole_seconds(now) > expiry) return fmt::format("the ticket has expired: one lasts {} s", kTicketLife.count());
  return std::nullopt;
}

}  // namespace plugboard::http
