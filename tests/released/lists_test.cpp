#include <algorithm>
#include <map>
#include <regex>
#include <set>
#include <sstream>

#include "support/harness.hpp"

// Today's programs have all that the files in lists/ name. They may have more.
namespace plugboard::test {
namespace {

using Names = std::set<std::string>;

Words split(const std::string& text, char separator) {
  Words parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) {
    if (!part.empty()) parts.push_back(part);
  }
  return parts;
}

// Each line of a list is "SUBJECT: NAME...", and a subject may have several.
void expect_kept(const std::string& list, const std::function<Names(const std::string& subject)>& names_today) {
  std::map<std::string, std::string> released;
  for (const std::string& line : split(read_file(source_path("tests/released/lists/" + list)), '\n')) {
    const std::size_t colon = line.find(':');
    if (!line.starts_with('#')) released[line.substr(0, colon)] += line.substr(colon + 1);
  }
  ASSERT_FALSE(released.empty()) << list;
  for (const auto& [subject, names] : released) {
    const Names today = names_today(subject);
    for (const std::string& name : split(names, ' '))
      EXPECT_TRUE(today.contains(name)) << subject << " has lost " << name;
  }
}

std::string output_of(const std::string& command) {
  Words argv = split(command, ' ');
  argv.front() = program(argv.front());
  const Finished finished = run(argv);
  EXPECT_EQ(finished.status, 0) << command << ": " << finished.err;
  return finished.out;
}

void add_choices(Names& names, const std::string& flag, const Words& choices) {
  for (const std::string& choice : choices) names.insert(std::string(flag).append("=").append(choice));
}

TEST(ReleasedLists, FlagsAndSubcommands) {
  const std::regex choices(R"(\{(.*)\})");
  const std::regex variable(R"(\(Env:(\w+)\))");
  expect_kept("flags.txt", [&](const std::string& command) {
    Names names;
    for (const std::string& line : split(output_of(command + " --help"), '\n')) {
      // Only the start of an entry counts, since a description may mention another flag.
      if (line.find_first_not_of(' ') != 2) continue;
      const std::string entry = split(line, ' ').front();
      for (const std::string& spelling : split(entry, ',')) names.insert(spelling);
      std::smatch found;
      if (std::regex_search(line, found, choices)) add_choices(names, entry, split(found[1], ','));
      if (std::regex_search(line, found, variable)) names.insert("$" + found.str(1));
    }
    return names;
  });
}

TEST(ReleasedLists, CommandsOfTheMockOrca) {
  const std::string help = output_of("plugboard-mock-orca --help");
  expect_kept("mock_orca.txt", [&](const std::string& command) {
    const std::size_t start = help.find("\n  " + command + " ");
    if (start == std::string::npos) throw std::runtime_error("there is no command " + command);
    std::string usage = help.substr(start, help.find('\n', start + 1) - start);
    std::erase_if(usage, [](char c) { return c == '[' || c == ']'; });
    Names names;
    std::string before;
    for (const std::string& word : split(usage, ' ')) {
      names.insert(word);
      add_choices(names, before, split(word, '|'));
      before = word;
    }
    return names;
  });
}

TEST(ReleasedLists, RuleIds) {
  expect_kept("rules.txt", [](const std::string& suite) {
    const std::string rules = output_of("plugboard-check rules --json --dialect " + suite);
    Names ids;
    for (const wire::JsonView rule : wire::JsonView(rules).elements()) ids.insert(rule["id"].string());
    return ids;
  });
}

TEST(ReleasedLists, FaultsOfTheMock) {
  expect_kept("faults.txt", [](const std::string& dialect) {
    Names faults;
    for (const std::string& line : split(output_of("plugboard-mock faults " + dialect), '\n'))
      faults.insert(split(line, ' ').at(1));
    return faults;
  });
}

// These mocks cannot list their faults, so this looks for the names in their sources.
TEST(ReleasedLists, FaultsOfTheMockHostAndClient) {
  std::string sources;
  for (const auto& file : std::filesystem::directory_iterator(source_path("mocks/peers"))) sources += read_file(file);
  std::ranges::replace_if(sources, [](unsigned char c) { return !std::isalnum(c) && c != '-'; }, ' ');
  const Words words = split(sources, ' ');
  expect_kept("peer_faults.txt", [&](const std::string& /*peer*/) { return Names(words.begin(), words.end()); });
}

// ci/lint checks the plugin's types.
TEST(ReleasedLists, ExportsOfTheTypeScriptSdk) {
  const DataFolder data;
  std::filesystem::create_directories(data.path() / "node_modules/@plugboard");
  std::filesystem::create_directory_symlink(source_path("host/sdk/ts"),
                                            data.path() / "node_modules/@plugboard/plugin-sdk");
  const std::string main = data.write("main.ts", read_file(source_path("tests/released/plugin/main.ts")));
  const Finished called =
      run({program("plugboard"), "call", data.add("old", "ora-ipc", {typescript_runtime(), main}), "exports"});
  ASSERT_EQ(called.status, 0) << called.err;
  expect_kept("typescript.txt", [&](const std::string& entry) {
    Names names;
    for (const wire::JsonView name : wire::JsonView(called.out)[entry].elements()) names.insert(name.string());
    return names;
  });
}

}  // namespace
}  // namespace plugboard::test
