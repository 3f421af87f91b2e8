#include "plugboard/dialects/executa/storage.hpp"

#include <algorithm>
#include <thread>

#include "plugboard/dialects/executa/storage_scope.hpp"
#include "plugboard/wire/encodings.hpp"
#include "support/served.hpp"

namespace plugboard::test {
namespace {

namespace fs = std::filesystem;
using dialects::executa::StorageScope;

class StoredKeys : public Served {
 protected:
  dialects::ReverseAnswer ask(const std::string& action, const std::string& key = "", const std::string& more = "") {
    const std::string params = R"({"key":")" + key + R"(","value":1)" + more + "}";
    return dialects::executa::serve_storage(data.path(), "storage/" + action, wire::JsonView(params));
  }
  static std::string file_of(const std::string& key) { return "storage/app/" + wire::sha256(key); }
  void write_record(const std::string& key, int version = 1) const {
    data.write(file_of(key), R"({"version":)" + std::to_string(version) + R"(,"key":")" + key +
                                 R"(","etag":"e","generation":1,"value":1})");
  }
  Words listed_keys() { return each_of(at(ask("list").json, "items"), "key"); }
};

TEST_F(StoredKeys, AFileThatIsDamagedOrForeignCostsOneRecordAndGivesAWarning) {
  write_record("sound");
  data.write(file_of("empty"), "");
  data.write(file_of("huge"), std::string(1'000'000, ' '));
  data.write(file_of("folder") + "/inside", "");
  make_fifo(data.path() / file_of("fifo"));
  data.write("storage/app/.DS_Store", "x");
  fs::copy(data.path() / file_of("sound"), data.path() / file_of("copy"));
  EXPECT_EQ(listed_keys(), Words{"sound"});
  EXPECT_CONTAINS(ask("list").warning, ".DS_Store: it is damaged, or no record; and 5 more files");

  for (const std::string key : {"empty", "huge", "folder", "fifo"}) {
    EXPECT_EQ(at(ask("get", key).json, "exists"), "false");
    EXPECT_CONTAINS(ask("get", key).warning, wire::sha256(key));
    EXPECT_FALSE(ask("set", key).is_error) << key;
    EXPECT_EQ(at(ask("get", key).json, "value"), "1");
  }
  EXPECT_FALSE(ask("delete", "copy").is_error);
  EXPECT_FALSE(fs::exists(data.path() / file_of("copy")));
  EXPECT_TRUE(fs::exists(data.path() / "storage/app/.DS_Store"));
}

TEST_F(StoredKeys, ARecordOfANewerHostIsLeftAsItIs) {
  write_record("new", 2);
  write_record("old");
  for (const std::string action : {"get", "set", "delete"})
    EXPECT_CONTAINS(ask(action, "new").json, "from a newer host");
  EXPECT_EQ(listed_keys(), Words{"old"});
  EXPECT_CONTAINS(read_file(data.path() / file_of("new")), R"("version":2)");
}

TEST_F(StoredKeys, TheQuotaIsExactAndTheRecordsAreReadForItOnlyOnce) {
  for (std::size_t i = 0; i < StorageScope::kMaxKeys - 2; ++i) write_record(std::to_string(i));
  data.write("storage/app/foreign", "");
  EXPECT_EQ(ask("set", "a").warning, "");
  // The foreign file has made it look full, so all are read. A warning shows that.
  const auto last = ask("set", "b");
  EXPECT_FALSE(last.is_error);
  EXPECT_CONTAINS(last.warning, "foreign");
  const auto refused = ask("set", "c");
  EXPECT_CONTAINS(refused.json, "STORAGE_QUOTA_EXCEEDED");
  EXPECT_EQ(refused.warning, "");
  EXPECT_FALSE(ask("set", "a").is_error);
  ask("delete", "a");
  EXPECT_FALSE(ask("set", "c").is_error);
  EXPECT_TRUE(ask("set", "d").is_error);
}

TEST_F(StoredKeys, TheWarningReachesThePluginsLogAndTheHosts) {
  data.add_mock("p", "", {}, "executa");
  data.write("plugin-data/p/" + file_of("k"), "{");
  const std::string p = start("p");
  EXPECT_EQ(at(call(p, "recall", R"({"key":"k"})").body, "result.data.exists"), "false");
  EXPECT_CONTAINS(logs(p), "[plugboard] storage skipped");
  server->wait_for_error_output(wire::sha256("k"));
}

TEST_F(StoredKeys, DraftsOfAKilledHostAreRemovedAtTheNextStart) {
  const std::string kept = data.write("plugin-data/b/notes/deep/a-file", "");
  const Words drafts{data.write("plugin-data/a/storage/app/.plugboard-draft-1-0", "{"),
                     data.write("plugin-data/b/notes/deep/.plugboard-draft-77-3", "")};
  serve();
  wait_until([&] { return std::ranges::none_of(drafts, [](const std::string& draft) { return fs::exists(draft); }); });
  EXPECT_TRUE(fs::exists(kept));
}

TEST_F(StoredKeys, TheDraftOfALiveWriterIsLeftAlone) {
  const process::ConfinedFolder folder(data.path());
  const std::jthread remover([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) folder.remove_drafts();
  });
  for (int i = 0; i < 50; ++i) EXPECT_NO_THROW(folder.write({"file"}, "bytes"));
}

}  // namespace
}  // namespace plugboard::test
