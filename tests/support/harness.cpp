#include "support/harness.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "plugboard/dialects/dialect.hpp"
#include "plugboard/process/program_name.hpp"
#include "plugboard/process/self.hpp"
#include "plugboard/process/temporary_file.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/scanner.hpp"

namespace plugboard::test {
namespace {

namespace fs = std::filesystem;

std::string json_array(const Words& words) {
  wire::ArrayWriter array;
  for (const std::string& word : words) array.string(word);
  return array.finish();
}

wire::JsonView member_or_element(wire::JsonView parent, const std::string& key) {
  if (!parent.is_array()) return parent[key];
  const auto elements = parent.elements();
  const std::size_t index = std::stoul(key);
  return index < elements.size() ? elements[index] : wire::JsonView();
}

}  // namespace

std::string program(const std::string& name) { return process::own_program(name).string(); }

fs::path shared_files() { return process::own_folder().parent_path() / "share" / "plugboard"; }

fs::path source_path(const std::string& relative) { return fs::absolute(relative); }

std::string tool(const std::string& relative_to_build) {
  const fs::path path = source_path("build") / relative_to_build;
  return fs::exists(path) ? path.string() : "";
}

std::string read_file(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

std::string at(const std::string& json, const std::string& path) {
  if (wire::scan(json, {.max_depth = 1024}).has_value()) throw std::runtime_error("not JSON: " + json.substr(0, 500));
  wire::JsonView value(json);
  std::istringstream keys(path);
  for (std::string key; std::getline(keys, key, '.');) value = member_or_element(value, key);
  return std::string(value.raw());
}

std::string text_at(const std::string& json, const std::string& path) {
  return wire::JsonView(at(json, path)).string();
}

Words each_of(const std::string& list, const std::string& member) {
  Words values;
  for (const wire::JsonView item : wire::JsonView(list).elements()) values.push_back(item[member].string());
  return values;
}

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

Words lines_of(const std::string& text) {
  Words lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::string repeated(const std::string& part, int count, const std::string& separator) {
  std::string whole;
  for (int i = 0; i < count; ++i) {
    if (i > 0) whole += separator;
    whole += part;
  }
  return whole;
}

Words concat(Words first, const Words& rest) {
  first.insert(first.end(), rest.begin(), rest.end());
  return first;
}

std::string code_and_outcome(const Failure& failure) {
  return failure.code + " " + std::string(to_string(failure.outcome.value()));
}

// A space and an accent, so that every test has them in its paths.
TempFolder::TempFolder() : path_(process::make_temporary_folder("plugboard tést-")) {}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TempFolder::write(const std::string& relative, const std::string& content) const {
  fs::create_directories((path_ / relative).parent_path());
  std::ofstream(path_ / relative, std::ios::binary) << content;
  return (path_ / relative).make_preferred().string();
}

std::string TempFolder::write_program(const std::string& relative, const std::string& content) const {
  std::string file = write(relative, content);
  fs::permissions(file, fs::perms::owner_all);
  return file;
}

std::string DataFolder::add(const std::string& id, const std::string& dialect, const Words& command,
                            const std::string& more_toml) const {
  write("plugins/" + id + "/plugboard.toml",
        "id = '" + id + "'\ndialect = '" + dialect + "'\ncommand = " + json_array(command) + "\n" + more_toml);
  return (path() / "plugins" / id).string();
}

Words DataFolder::mock_command(const std::string& id, const std::string& dialect, const std::string& script,
                               const Words& faults) const {
  Words command{"plugboard-mock", dialect};
  if (!script.empty()) command.push_back(write("plugins/" + id + "/script.jsonc", script));
  for (const std::string& fault : faults) command.push_back("--fault=" + fault);
  return command;
}

std::string DataFolder::add_mock(const std::string& id, const std::string& script, const Words& faults,
                                 const std::string& dialect, const std::string& more_toml) const {
  return add(id, dialect, mock_command(id, dialect, script, faults), more_toml);
}

std::string DataFolder::add_tunnel(const std::string& id, const std::string& script, const Words& faults) const {
  return add_tunnel_to(id, mock_command(id, "acp", script, faults));
}

std::string DataFolder::add_tunnel_to(const std::string& id, const Words& agent,
                                      const std::string& acp_settings) const {
  write("plugins/" + id + "/package.json",
        R"({"ora":{"id":")" + id + R"(","kind":"agent","agent":{"cli":)" + wire::json_string(agent.front()) +
            R"(,"args":)" + json_array({agent.begin() + 1, agent.end()}) + R"(,"acp":)" + acp_settings + "}}}");
  return (path() / "plugins" / id).string();
}

Program::Program(const Words& argv, const process::Environment& extra) {
  static const auto guardian = std::make_shared<const process::Guardian>();
  process::Environment environment = extra;
  environment.merge(process::inherited_environment());
  auto outcome = process::Subprocess::start(*loop_, {argv, {}, environment}, guardian,
                                            {.on_output = [this](std::string_view bytes) { out += bytes; },
                                             .on_errors = [this](std::string_view bytes) { err += bytes; }});
  if (const auto* error = std::get_if<process::LaunchError>(&outcome)) throw std::runtime_error(error->message);
  process_ = std::get<std::shared_ptr<process::Subprocess>>(std::move(outcome));
}

void Program::signal(int number) const { send_signal(pid(), number); }

void Program::wait_until(const std::function<bool()>& done, const std::string& what, Duration limit) {
  process::run_until(*loop_, [&] { return process_->exit() || done(); }, limit);
  if (!done()) throw std::runtime_error("waited in vain for " + what + "\nstdout: " + out + "\nstderr: " + err);
}

void Program::wait_for_output(const std::string& part) {
  wait_until([&] { return contains(out, part); }, part);
}

void Program::wait_for_error_output(const std::string& part) {
  wait_until([&] { return contains(err, part); }, part);
}

process::ExitStatus Program::wait() {
  wait_until([this] { return process_->exit().has_value(); }, "the exit", kPatienceForAJob);
  return *process_->exit();
}

void Program::wait_for_group() const {
  for (const std::string& other : process_->child().others_in_group())
    ASSERT_TRUE(ends(std::stoi(other.substr(other.rfind('(') + 1)))) << other;
}

Finished run(const Words& argv, const std::string& input, const process::Environment& extra) {
  Program running(argv, extra);
  running.write(input);
  running.close_stdin();
  const process::ExitStatus status = running.wait();
  return {status.code.value_or(128 + status.signal.value_or(0)), running.out, running.err};
}

Words typescript_command(const std::string& relative, const Words& arguments) {
  Words command{typescript_runtime(), source_path(relative).string()};
  if (process::program_name(command.front()) == "bun") command.insert(command.begin() + 1, "--no-install");
  return concat(command, arguments);
}

Words every_dialect(const Words& more) {
  Words names;
  for (const std::string_view name : dialects::dialect_names()) names.emplace_back(name);
  return concat(names, more);
}

bool dialect_has_tools(const std::string& name) {
  const dialects::Dialect* const dialect = dialects::find_dialect(name);
  return dialect && dialect->tool_call;
}

std::string param_as_name(const ::testing::TestParamInfo<std::string>& info) {
  std::string name = info.param;
  std::ranges::replace_if(name, [](unsigned char c) { return !std::isalnum(c); }, '_');
  return name;
}

}  // namespace plugboard::test
