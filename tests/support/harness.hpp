#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "plugboard/process/signals.hpp"
#include "plugboard/process/subprocess.hpp"
#include "plugboard/rpc/result.hpp"
#include "plugboard/wire/json_view.hpp"

#define EXPECT_CONTAINS(text, part) EXPECT_PRED_FORMAT2(::testing::IsSubstring, std::string(part), std::string(text))
#define EXPECT_LACKS(text, part) EXPECT_PRED_FORMAT2(::testing::IsNotSubstring, std::string(part), std::string(text))

namespace plugboard::test {

using namespace std::chrono_literals;
using Words = std::vector<std::string>;

// Only a test that is failing waits this long.
inline constexpr auto kPatience = 60s;
// The same for a program's whole job, such as a check that starts Node 150 times. A busy machine can take minutes for
// that.
inline constexpr auto kPatienceForAJob = 12min;

// One of the programs of this build.
std::string program(const std::string& name);
std::filesystem::path shared_files();
std::filesystem::path source_path(const std::string& relative);
// What ci/test has installed from npm. Empty if it is not there.
std::string tool(const std::string& relative_to_build);
std::string read_file(const std::filesystem::path& file);

// The JSON at a dotted path, such as "running.0.status", or "" if there is none.
std::string at(const std::string& json, const std::string& path);
// The same for a string, without its quotes.
std::string text_at(const std::string& json, const std::string& path);
// One string member of each item of a JSON list, such as "name".
Words each_of(const std::string& list, const std::string& member);

bool contains(std::string_view text, std::string_view part);
// Without their line feeds.
Words lines_of(const std::string& text);
std::string repeated(const std::string& part, int count, const std::string& separator = "");
Words concat(Words first, const Words& rest);
// A failed call in brief: "code outcome".
std::string code_and_outcome(const Failure& failure);

class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::string write(const std::string& relative, const std::string& content) const;
  std::string write_program(const std::string& relative, const std::string& content) const;

 private:
  std::filesystem::path path_;
};

// A data folder, with ways to put plugins in it.
class DataFolder : public TempFolder {
 public:
  std::string add(const std::string& id, const std::string& dialect, const Words& command,
                  const std::string& more_toml = "") const;
  // `script` is the script's text.
  std::string add_mock(const std::string& id, const std::string& script = "", const Words& faults = {},
                       const std::string& dialect = "ora-ipc", const std::string& more_toml = "") const;
  // The mock agent behind the bundled tunnel.
  std::string add_tunnel(const std::string& id, const std::string& script = "", const Words& faults = {}) const;
  std::string add_tunnel_to(const std::string& id, const Words& agent, const std::string& acp_settings = "null") const;

 private:
  [[nodiscard]] Words mock_command(const std::string& id, const std::string& dialect, const std::string& script,
                                   const Words& faults) const;
};

// A running program. It is killed with its owner.
class Program {
 public:
  explicit Program(const Words& argv, const process::Environment& extra = {});

  [[nodiscard]] int pid() const { return process_->child().pid(); }
  void write(const std::string& bytes) { process_->input().push(bytes); }
  void close_stdin() { process_->input().finish(); }
  void signal(int number) const;
  // These run until the thing has happened, and throw if it never does.
  void wait_for_output(const std::string& part);
  void wait_for_error_output(const std::string& part);
  void wait_until(const std::function<bool()>& done, const std::string& what, Duration limit = kPatience);
  process::ExitStatus wait();
  // For all else in its process group.
  void wait_for_group() const;

  std::string out;
  std::string err;

 private:
  std::shared_ptr<EventLoop> loop_ = process::make_event_loop();
  std::shared_ptr<process::Subprocess> process_;
};

struct Finished {
  int status;
  std::string out;
  std::string err;
};
Finished run(const Words& argv, const std::string& input = "", const process::Environment& extra = {});

// Bun. Under Wine, where that does not run, it is a Node that takes TypeScript.
std::string typescript_runtime();
// The command that runs a TypeScript file, of the source tree if its path is relative.
Words typescript_command(const std::string& relative, const Words& arguments = {});

// From the table of dialects, and then `more`.
Words every_dialect(const Words& more = {});
// Whether `name` is a dialect whose plugins have tools, and not methods.
bool dialect_has_tools(const std::string& name);

// Names each case of a parameterised test after its parameter.
std::string param_as_name(const ::testing::TestParamInfo<std::string>& info);

// Waits for any process to end. False if it outlasts kPatience.
bool ends(int pid);
bool is_running(int pid);
void send_signal(int pid, int signal);
void pause_process(int pid);
void resume_process(int pid);
enum class Resource { address_space, descriptors, file_size };
void limit_process(int pid, Resource resource, std::uint64_t most);
void make_fifo(const std::filesystem::path& path);
bool is_root();

}  // namespace plugboard::test
