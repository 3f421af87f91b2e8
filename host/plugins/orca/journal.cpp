#include "plugboard/orca/journal.hpp"

#include <fmt/core.h>

#include "plugboard/orca/documents.hpp"
#include "plugboard/orca/shared_state.hpp"
#include "plugboard/process/confined_folder.hpp"
#include "plugboard/process/output.hpp"
#include "plugboard/sdk/json.hpp"
#include "plugboard/wire/encodings.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::orca {
namespace {

using process::ConfinedFolder;
using process::FileError;

constexpr std::size_t kMaxRecordBytes = 16 * 1024 * 1024;

void report_still_pending(const std::string& key, const FileError& problem) {
  process::print_aside("the journal record " + key + " stays pending: " + problem.what() + '\n');
}

}  // namespace

Intent::Intent(std::string kind, const std::vector<std::pair<std::string, Json>>& identity) : kind_(std::move(kind)) {
  wire::ObjectWriter members;
  for (const auto& [name, value] : identity) members.json(name, sdk::to_text(value));
  identity_ = members.finish();
  key_ = wire::sha256(wire::ArrayWriter().string(kind_).json(identity_).finish());
}

Json Intent::record() const {
  const auto unreadable = [this](const std::string& cause) {
    return Failure("journal_unreadable", "the journal cannot say whether this was launched: " + cause, {{"key", key_}});
  };
  std::optional<Json> record;
  try {
    record = read_state_file(journal_folder(), file_name(), kMaxRecordBytes);
  } catch (const std::runtime_error& error) {
    throw unreadable(error.what());
  }
  if (!record) return {{"key", key_}, {"status", "not_recorded"}};
  if (at(*record, "key") != key_) throw unreadable(file_name() + " holds another key");
  const Json& status = at(*record, "status");
  if (!is_one_of(status, {"pending", "confirmed", "rejected", "outcome_unknown"}))
    throw unreadable(fmt::format("{} has the unknown status {}", file_name(), sdk::to_text(status)));
  if (status == "confirmed" && !at(*record, "receipt").is_object())
    throw unreadable(file_name() + " is confirmed, but has no receipt");
  return *record;
}

Json Intent::once(const std::function<Json()>& launch) const {
  return once(launch, [](const Json& /*result*/) { return true; });
}

Json Intent::once(const std::function<Json()>& launch, bool (*is_launch)(const Json& result)) const {
  Json earlier = record();
  if (earlier["status"] == "confirmed") {
    earlier["receipt"]["replayedFromJournal"] = true;
    return earlier["receipt"];
  }
  if (earlier["status"] == "rejected") {
    throw Failure("previously_rejected", "this was tried before, and failed: " + in_words(at(earlier, "error")),
                  {{"key", key_}});
  }
  if (earlier["status"] != "not_recorded") throw unresolved(earlier);

  reserve();
  Json receipt;
  try {
    receipt = launch();
    if (is_launch(receipt["result"])) {
      settle("confirmed", receipt, "");
    } else {
      discard();
    }
    return receipt;
  } catch (Failure& failure) {
    if (failure.effect == Effect::not_sent) {
      discard();
      throw;
    }
    settle_failure(failure.effect, at(failure.details, "response"), failure.code + ": " + failure.what());
    failure.details["key"] = key_;
    throw;
  } catch (const std::exception& error) {
    settle_failure(Effect::unknown, receipt, error.what());
    const std::string seen = receipt.is_null() ? "" : "; Orca had answered " + sdk::to_text(receipt);
    throw sdk::OutcomeUnknown(fmt::format("{} (journal key {}){}", error.what(), key_, seen));
  }
}

void Intent::forget() const {
  try {
    ConfinedFolder(journal_folder()).remove({file_name()});
  } catch (const FileError& error) {
    throw unwritable(error);
  }
}

Failure Intent::unwritable(const std::exception& cause) const {
  return {"journal_failed",
          fmt::format("nothing was launched, since {} cannot be written: {}", journal_folder().string(), cause.what()),
          {{"key", key_}}};
}

Failure Intent::unresolved(const Json& record) const {
  Json details{{"key", key_}};
  if (!record.is_null()) details["status"] = record["status"];
  if (const Json& run = at(record, "identity.runId"); !run.is_null()) details["runId"] = run;
  return {"operation_unresolved",
          "this has been sent before, and whether it launched is not known. Do not change the request to get past "
          "this: look at Orca with the read-only tools, and have a person settle " +
              (journal_folder() / file_name()).string(),
          details};
}

// The lock is for drafts, whose names could clash between containers. What decides a race is the link in `create`.
void Intent::reserve() const {
  try {
    const auto folder = ConfinedFolder::make(journal_folder());
    folder.lock();
    if (folder.create({file_name()}, text_of("pending", {}, ""))) return;
  } catch (const FileError& error) {
    throw unwritable(error);
  }
  throw unresolved({});
}

void Intent::settle(const char* status, const Json& receipt, const std::string& error) const {
  const ConfinedFolder folder(journal_folder());
  folder.lock();
  folder.write({file_name()}, text_of(status, receipt, error));
}

// In these two, a record that cannot be changed stays pending, which is the safe side.
void Intent::discard() const {
  try {
    ConfinedFolder(journal_folder()).remove({file_name()});
  } catch (const FileError& problem) {
    report_still_pending(key_, problem);
  }
}

void Intent::settle_failure(Effect effect, const Json& response, const std::string& error) const {
  try {
    settle(effect == Effect::refused ? "rejected" : "outcome_unknown", response, error);
  } catch (const FileError& problem) {
    report_still_pending(key_, problem);
  }
}

std::string Intent::text_of(const char* status, const Json& receipt, const std::string& error) const {
  wire::ObjectWriter record;
  record.string("status", status).string("kind", kind_).json("identity", identity_);
  if (!receipt.is_null()) record.json("receipt", sdk::to_text(receipt));
  if (!error.empty()) record.string("error", error);
  return record.string("key", key_).string("updatedAt", wire::iso_time(std::chrono::system_clock::now())).finish();
}

}  // namespace plugboard::orca
