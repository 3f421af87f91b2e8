#include "plugboard/dialects/dialect.hpp"
#include "plugboard/dialects/executa/dialect.hpp"
#include "plugboard/dialects/ora/dialect.hpp"
#include "plugboard/transcript/transcript.hpp"
#include "support/served.hpp"

// The files in stored/ are as release 70f2ad3 wrote or read them, and must not be changed.
namespace plugboard::test {
namespace {

using transcript::Transcript;

std::filesystem::path stored(const std::string& name) { return source_path("tests/released/stored/" + name); }

class ReleasedDataFolder : public Served {
 protected:
  ReleasedDataFolder() { std::filesystem::copy(stored("data"), data.path(), std::filesystem::copy_options::recursive); }

  [[nodiscard]] dialects::Manifest manifest_of(const std::string& id) const {
    return dialects::read_manifest(data.path() / "plugins" / id).value();
  }

  static std::string request(const std::string& method, const std::string& params) {
    return R"({"method":")" + method + R"(","params":)" + params + "}";
  }
};

TEST_F(ReleasedDataFolder, EachKeyOfPlugboardTomlIsRead) {
  const dialects::Manifest weather = manifest_of("weather");
  EXPECT_EQ(
      (Words{weather.id, std::string(weather.dialect->name), weather.display_name, weather.version, weather.kind}),
      (Words{"weather", "ora-ipc", "Weather", "1.2.0", "agent"}));
  EXPECT_EQ(weather.agent.value().description, "Tells the weather");
  EXPECT_EQ(weather.command, (Words{"plugboard-mock", "ora-ipc", "script.jsonc"}));
  EXPECT_EQ(weather.cwd, weather.folder / "src");
  EXPECT_EQ(weather.environment, (process::Environment{{"UNITS", "metric"}}));
  EXPECT_EQ(weather.timeouts.start, 60s);
  EXPECT_EQ(weather.timeouts.call, 50s);
  EXPECT_EQ(weather.timeouts.stop, 1500ms);
  const dialects::RestartPolicy restart = weather.restart.value();
  EXPECT_EQ(restart.max_restarts, 3);
  EXPECT_EQ(restart.window, 70s);
  EXPECT_EQ(restart.first_delay, 2s);
  EXPECT_EQ(restart.max_delay, 20s);

  const dialects::Manifest keeper = manifest_of("keeper");
  const auto executa = keeper.settings_as<dialects::executa::Settings>();
  EXPECT_FALSE(executa.one_shot);
  EXPECT_TRUE(executa.pretty);
  EXPECT_EQ(executa.initialize_timeout, 40s);
  EXPECT_EQ(executa.file_folders, std::vector{keeper.folder / "out"});

  const auto ora = manifest_of("notes").settings_as<dialects::ora::Settings>();
  EXPECT_TRUE(ora.old_names);
  EXPECT_TRUE(ora.workbench_methods.value().contains("ask"));
}

TEST_F(ReleasedDataFolder, AMockScriptPlays) {
  const std::string weather = start("weather");
  const auto result = [&](const std::string& method, const std::string& params) {
    return at(invoke(weather, method, params).body, "result");
  };
  EXPECT_EQ(result("greet", R"({"name":"Ada"})"), R"("Hello, Ada")");
  EXPECT_EQ(result("greet", R"({"name":"Ada"})"), R"("Hello again")");
  EXPECT_EQ(result("sum", R"({"of":[1,2,3]})"), R"({"verdict":"six","seen":[0,1],"echo":"none"})");
  EXPECT_EQ(result("filters", R"({"text":"a 3"})"), R"(["\"a 3\"","a 3","YSAz","a 3",3,3,"xxx","3","${kept}"])");
  EXPECT_EQ(result("spoil", "{}"), R"({"spoil":"spoilt"})");
  EXPECT_EQ(at(invoke(weather, "snow").body, "error.rpc"), R"({"code":-32001,"message":"no snow here"})");
  EXPECT_EQ(logs(weather), R"(["awake"])");
}

TEST_F(ReleasedDataFolder, ExecutaStorageIsReadAndGoesOn) {
  const std::string keeper = start("keeper");
  const auto ask = [&](const std::string& method, const std::string& params) {
    return at(call(keeper, "ask", request(method, params)).body, "result.data");
  };
  const std::string city = ask("storage/get", R"({"key":"city"})");
  EXPECT_EQ(at(city, "value"), R"({"name":"Tromsø","n":9007199254740993})");
  EXPECT_EQ(text_at(city, "etag"), "0bf0820eabe4933c2af0385fa18120f4");
  // This one has a time to live, of centuries.
  EXPECT_EQ(at(ask("storage/get", R"({"key":"lasting","scope":"user"})"), "value"), "1");
  EXPECT_EQ(text_at(ask("storage/list", "{}"), "items.0.key"), "city");
  EXPECT_EQ(at(ask("storage/set", R"({"key":"city","value":0,"if_match":)" + at(city, "etag") + "}"), "generation"),
            "3");
}

TEST_F(ReleasedDataFolder, OraStorageIsRead) {
  const std::string notes = start("notes");
  EXPECT_EQ(at(invoke(notes, "ask", request("ora/storage/list", R"({"path":"drafts"})")).body, "result.entries"),
            R"([{"name":"today.txt","kind":"file","size_bytes":15}])");
  const Answer read = invoke(notes, "ask", request("ora/storage/read", R"({"path":"drafts/today.txt"})"));
  EXPECT_EQ(text_at(read.body, "result.bytes_base64"), "UmFpbiwgdGhlbiBzdW4K");
}

TEST(ReleasedCheckerFiles, ABaselineExcusesItsRules) {
  const auto check = [](const std::string& rule) {
    return run({program("plugboard-check"), "--baseline", stored("baseline.txt").string(), "--only", rule, "--dialect",
                "executa", "--", "plugboard-mock", "executa", "--fault", "banner"});
  };
  const Finished known = check("framing/no-stray-text");
  EXPECT_EQ(known.status, 0);
  EXPECT_CONTAINS(known.out, "KNOWN framing/no-stray-text");
  const Finished stale = check("process/exits-on-sigterm");
  EXPECT_EQ(stale.status, 1);
  EXPECT_CONTAINS(stale.out, "STALE process/exits-on-sigterm");
}

TEST(ReleasedCheckerFiles, TheListedCallsAreMade) {
  const TempFolder logs;
  const auto sent_to = [&](const std::string& dialect, const std::string& rule) {
    const std::string log = (logs.path() / dialect).string();
    const Finished checked =
        run({program("plugboard-check"), "--calls", stored("calls.json").string(), "--only", rule, "--dialect", dialect,
             "--", "sh", "-c", R"(tee -a "$0" | "$1" "$2")", log, program("plugboard-mock"), dialect});
    EXPECT_EQ(checked.status, 0) << checked.out << checked.err;
    return read_file(log);
  };
  EXPECT_CONTAINS(sent_to("webcodex", "call/answered"), R"("arguments":{"text":"from the file"})");
  EXPECT_CONTAINS(sent_to("ora-ipc", "calls/answered"), R"("method":"echo","params":{"n":9007199254740993})");
}

TEST(ReleasedTranscript, OpensWholeHoweverItWasSaved) {
  const std::string text = read_file(stored("transcript.jsonl"));
  EXPECT_EQ(Transcript::load(stored("transcript.jsonl")).text(), text);
  std::string resaved = "\xef\xbb\xbf";
  for (const char c : text) resaved += c == '\n' ? " \r\n\r\n" : std::string(1, c);
  EXPECT_EQ(Transcript::parse(resaved, "resaved.jsonl").text(), text);
}

TEST(ReleasedTranscript, ReplayAnswersUnderTheLiveIdAndRefusesWhatWasNotRecorded) {
  const Words replay{program("plugboard-mock"), "replay", stored("transcript.jsonl").string()};
  const Finished mapped = run(replay, "{\"jsonrpc\":\"2.0\",\"id\":\"x\",\"method\":\"health\"}\n");
  EXPECT_EQ(mapped.out, R"({"jsonrpc":"2.0","id":"x","result":{"status":"ready","n":9007199254740993}})"
                        "\n");
  EXPECT_EQ(mapped.err, "starting\n\xff\n");
  const Finished surprised = run(replay, "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"describe\"}\n");
  EXPECT_EQ(surprised.status, 3);
  EXPECT_CONTAINS(surprised.err, R"(no further "describe")");
}

TEST(ReleasedTranscript, PassesTheChecker) {
  const Finished finished = run(
      {program("plugboard-check"), "replay", stored("transcript.jsonl").string(), "--", "plugboard-mock", "executa"});
  EXPECT_EQ(finished.status, 0) << finished.out << finished.err;
}

}  // namespace
}  // namespace plugboard::test
