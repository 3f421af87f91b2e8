#include "plugboard/orca/inbox_file.hpp"

#include <fmt/core.h>

#include "plugboard/orca/documents.hpp"
#include "plugboard/orca/shared_state.hpp"
#include "plugboard/process/confined_folder.hpp"
#include "plugboard/sdk/json.hpp"
#include "plugboard/wire/encodings.hpp"

namespace plugboard::orca {
namespace {

constexpr std::size_t kMaxInboxFileBytes = 64 * 1024 * 1024;

std::filesystem::path mail_folder() { return journal_folder() / "mail"; }

Failure mail_not_recorded(const std::exception& cause) {
  return {"journal_failed",
          fmt::format("no mail is lost, but {} cannot be written: {}", mail_folder().string(), cause.what())};
}

bool is_check(const Json& stored) {
  const Json& messages = at(stored, "receipt.result.messages");
  const Json& acknowledged = at(stored, "acknowledged");
  if (!is_text(at(stored, "requestId")) || !is_text(at(stored, "fromTerminal")) || !acknowledged.is_number_unsigned())
    return false;
  return at(stored, "receipt").is_null() || (messages.is_array() && acknowledged < messages.size());
}

}  // namespace

InboxFile::InboxFile(std::string run_id) : run_id_(std::move(run_id)), key_(wire::sha256(run_id_)) {}

std::optional<Check> InboxFile::read() const {
  const auto unreadable = [this](const std::string& cause) {
    return Failure("journal_unreadable",
                   fmt::format("{} may hold this Run's mail, and cannot be read: {}", path().string(), cause));
  };
  std::filesystem::path folder;
  std::optional<Json> stored;
  try {
    folder = mail_folder();
    stored = read_state_file(folder, name(), kMaxInboxFileBytes);
  } catch (const std::runtime_error& error) {
    // With no folder to keep mail in, none was taken.
    if (!folder.empty()) throw unreadable(error.what());
  }
  if (!stored) return std::nullopt;
  if (at(*stored, "runId") != run_id_ || !is_check(*stored)) throw unreadable("it is no record of a check of this Run");
  return Check{at(*stored, "requestId"), at(*stored, "fromTerminal"), at(*stored, "ack"), at(*stored, "receipt"),
               at(*stored, "acknowledged")};
}

void InboxFile::write(const Check& check) const {
  const Json stored{{"runId", run_id_}, {"requestId", check.request_id}, {"fromTerminal", check.terminal},
                    {"ack", check.ack}, {"receipt", check.receipt},      {"acknowledged", check.acknowledged}};
  try {
    process::ConfinedFolder::make(mail_folder()).write({name()}, sdk::to_text(stored));
  } catch (const process::FileError& error) {
    throw mail_not_recorded(error);
  }
}

void InboxFile::remove() const {
  try {
    process::ConfinedFolder(mail_folder()).remove({name()});
  } catch (const process::FileError& error) {
    throw mail_not_recorded(error);
  }
}

std::filesystem::path InboxFile::path() const { return mail_folder() / name(); }

}  // namespace plugboard::orca
