#include "plugboard/mocks/record.hpp"

#include <fmt/core.h>

#include "plugboard/mocks/streams.hpp"
#include "plugboard/process/output.hpp"
#include "plugboard/process/self.hpp"
#include "plugboard/process/signals.hpp"
#include "plugboard/process/subprocess.hpp"
#include "plugboard/process/temporary_file.hpp"
#include "plugboard/rpc/traffic_tap.hpp"
#include "plugboard/transcript/transcript.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::mocks {
namespace {

namespace fs = std::filesystem;
using transcript::Side;

constexpr int kCouldNotWrite = 2;
constexpr std::size_t kMaxBacklogBytes = 64 * 1024;
constexpr std::size_t kMaxUndecidedBytes = 1024 * 1024;

// A host that restarts or reloads its plugin runs this again, and must not overwrite the transcript of the crash.
// `file` becomes the name that was free.
process::Descriptor create_new(fs::path& file) {
  const fs::path wanted = file;
  for (int number = 1;; ++number) {
    if (number > 1)
      file.replace_filename(fmt::format("{}-{}{}", wanted.stem().string(), number, wanted.extension().string()));
    if (auto created = process::create_private_file(file)) return std::move(*created);
  }
}

// From what each side has written first. Empty until that tells.
std::string_view recognise(std::string_view from_host, std::string_view from_plugin) {
  const std::string_view line = from_host.substr(0, from_host.find('\n'));
  const bool is_whole = line.size() < from_host.size();
  const wire::JsonView json = is_whole ? wire::view_if_valid(line) : wire::JsonView();
  for (const dialects::Dialect* dialect : dialects::all_dialects()) {
    if (dialect->recognises && dialect->recognises({from_host, from_plugin, json})) return dialect->name;
  }
  // Its hosts may open with any request.
  return is_whole ? "executa" : "";
}

// Writes each entry as soon as it is whole, so that a crash loses nothing before it.
class TranscriptFile {
 public:
  TranscriptFile(fs::path file, const dialects::Dialect* dialect, const std::vector<std::string>& command)
      : path_(std::move(file)), file_(create_new(path_)) {
    redactor_.learn_from(process::own_environment());
    redactor_.learn_from_command(command);
    if (dialect) begin(*dialect);
  }

  void wrote(Side side, std::string_view bytes) {
    if (tap_) return tap_->wrote(side, bytes);
    undecided_.emplace_back(side, bytes);
    first_bytes_of(side) += bytes;
    const std::string_view name = recognise(first_bytes_of(Side::host), first_bytes_of(Side::plugin));
    if (!name.empty()) return begin(*dialects::find_dialect(name));
    if (first_bytes_of(side).size() > kMaxUndecidedBytes) begin_as_text();
  }

  rpc::TrafficTap& tap() {
    if (!tap_) begin_as_text();
    return *tap_;
  }

  [[nodiscard]] std::string redacted(std::string text) const { return redactor_.text(std::move(text)); }
  [[nodiscard]] bool is_cut_short() const { return !file_; }

 private:
  // After a failure nothing more is written, so that the file has no hole. The host and its plugin go on.
  void write_line(const std::string& line) {
    if (!file_ || process::write_all(file_.get(), line + '\n')) return;
    const std::string cause = std::generic_category().message(errno);
    file_ = {};
    process::print_aside(fmt::format("plugboard-mock: cannot write the transcript {}: {}; the rest is not recorded\n",
                                     wire::printable(path_.string()), cause));
  }

  void begin(const dialects::Dialect& dialect) {
    write_line(transcript::Transcript{&dialect}.header());
    tap_.emplace(dialect.protocol, redactor_, [this](const transcript::Entry& entry) { write_line(entry.to_json()); });
    for (const auto& [side, bytes] : std::exchange(undecided_, {})) tap_->wrote(side, bytes);
  }

  // If no message has told the dialect, there is only text to keep, for which any line dialect will do.
  void begin_as_text() { begin(*dialects::find_dialect("acp")); }

  std::string& first_bytes_of(Side side) { return first_bytes_[static_cast<std::size_t>(side)]; }

  fs::path path_;
  process::Descriptor file_;
  rpc::Redactor redactor_;
  std::optional<rpc::TrafficTap> tap_;
  std::vector<std::pair<Side, std::string>> undecided_;
  std::array<std::string, 3> first_bytes_;  // By Side.
};

// Passes bytes on, and with them the back-pressure of their reader.
void relay(std::string_view bytes, process::Reader& from, process::Writer& to) {
  to.push(std::string(bytes));
  if (to.queued_bytes() > kMaxBacklogBytes) to.when_drained([hold = from.hold()] {});
}

}  // namespace

int record(const std::vector<std::string>& command, const fs::path& file, const dialects::Dialect* dialect) {
  const auto loop = process::make_event_loop();
  process::ProtocolStreams host = process::take_protocol_streams();
  TranscriptFile transcript(file, dialect, command);
  std::shared_ptr<process::Subprocess> plugin;
  bool has_lost_output = false;
  process::Writer to_host(*loop, std::move(host.output), [&] {
    has_lost_output = true;
    plugin->output().close();
  });
  const auto pass_to_plugin = [&](std::string_view bytes, process::Reader& from) {
    transcript.wrote(Side::host, bytes);
    relay(bytes, from, plugin->input());
  };
  process::Reader from_host(
      *loop, std::move(host.input), [&](std::string_view bytes) { pass_to_plugin(bytes, from_host); },
      [&] {
        transcript.tap().host_closed_stdin();
        plugin->input().finish();
      });
  const auto pass_to_host = [&](std::string_view bytes) {
    transcript.wrote(Side::plugin, bytes);
    relay(bytes, plugin->output(), to_host);
  };
  const auto pass_log_on = [&](std::string_view bytes) {
    transcript.wrote(Side::log, bytes);
    Streams::log(bytes);
  };
  auto outcome = process::Subprocess::start(*loop, {command, {}, process::own_environment()}, nullptr,
                                            {.on_output = pass_to_host,
                                             .on_errors = pass_log_on,
                                             .on_output_end = [&] { to_host.finish(); },
                                             .on_input_broken = [&] { from_host.close(); }});
  if (const auto* error = std::get_if<process::LaunchError>(&outcome))
    throw std::runtime_error(transcript.redacted(error->message));
  plugin = std::get<std::shared_ptr<process::Subprocess>>(std::move(outcome));
  const process::StopSignals signals(*loop, [&](int signal) { plugin->child().signal_alone(signal); });

  process::run_until(*loop, [&] { return plugin->exit().has_value(); });
  const process::ExitStatus exit = *plugin->exit();
  transcript.tap().plugin_exited(exit);
  process::run_until(*loop, [&] { return to_host.queued_bytes() == 0 || has_lost_output; }, std::chrono::seconds(5));
  has_lost_output |= to_host.queued_bytes() > 0;
  if (has_lost_output) process::print_aside("plugboard-mock: cannot write all of the plugin's output to stdout\n");
  if (exit.signal) process::die_of(*exit.signal);
  if (exit.code == 0 && (has_lost_output || transcript.is_cut_short())) return kCouldNotWrite;
  return exit.code.value_or(1);
}

}  // namespace plugboard::mocks
