#include "plugboard/mocks/record.hpp"

#include <csignal>

#include <fcntl.h>
#include <fmt/core.h>

#include "plugboard/mocks/streams.hpp"
#include "plugboard/process/pipes.hpp"
#include "plugboard/process/self.hpp"
#include "plugboard/transcript/recorder.hpp"

namespace plugboard::mocks {
namespace {

namespace fs = std::filesystem;
using transcript::Side;

constexpr std::size_t kMaxBacklogBytes = 64 * 1024;
constexpr std::size_t kMaxUndecidedBytes = 1024 * 1024;

// A host that restarts or reloads its plugin runs this again, and must not overwrite the transcript of the crash.
process::Descriptor create_new(const fs::path& wanted) {
  for (int number = 1;; ++number) {
    fs::path file = wanted;
    if (number > 1)
      file.replace_filename(fmt::format("{}-{}{}", wanted.stem().string(), number, wanted.extension().string()));
    process::Descriptor created(::open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (created) return created;
    if (errno != EEXIST) throw std::system_error(errno, std::generic_category(), "cannot create " + file.string());
  }
}

// From what each side has written first. Empty until that tells.
std::string_view recognise(std::string_view from_host, std::string_view from_plugin) {
  if (from_host.starts_with('\0')) return "ora-ipc";
  if (from_host.empty()) return from_plugin.starts_with('\0') ? "ora" : "";
  const std::string_view line = from_host.substr(0, from_host.find('\n'));
  if (line.size() == from_host.size()) return "";
  const wire::JsonView version = wire::view_if_valid(line)["params"]["protocolVersion"];
  return version.is_number() ? "acp" : version.string().starts_with("webcodex") ? "webcodex" : "executa";
}

// Writes each entry as soon as it is whole, so that a crash loses nothing before it.
class TranscriptFile {
 public:
  TranscriptFile(const fs::path& file, const dialects::Dialect* dialect) : file_(create_new(file)) {
    if (dialect) begin(*dialect);
  }

  void wrote(Side side, std::string_view bytes) {
    if (recorder_) return recorder_->wrote(side, bytes);
    undecided_.emplace_back(side, bytes);
    std::string& first = first_bytes_[static_cast<std::size_t>(side)] += bytes;
    const std::string_view name = recognise(first_bytes_[0], first_bytes_[1]);
    if (!name.empty()) return begin(*dialects::find_dialect(name));
    if (first.size() > kMaxUndecidedBytes) recorder();
  }

  // If no message has told the dialect, there is only text to keep, for which any line dialect will do.
  transcript::Recorder& recorder() {
    if (!recorder_) begin(*dialects::find_dialect("acp"));
    return *recorder_;
  }

 private:
  void begin(const dialects::Dialect& dialect) {
    process::write_all(file_.get(), transcript::Transcript{&dialect}.header() + '\n');
    redactor_.learn_from(process::own_environment());
    recorder_.emplace(dialect.protocol, redactor_, [this](const transcript::Entry& entry) {
      process::write_all(file_.get(), entry.to_json() + '\n');
    });
    for (const auto& [side, bytes] : std::exchange(undecided_, {})) recorder_->wrote(side, bytes);
  }

  process::Descriptor file_;
  transcript::Redactor redactor_;
  std::optional<transcript::Recorder> recorder_;
  std::vector<std::pair<Side, std::string>> undecided_;
  std::array<std::string, 3> first_bytes_;  // By Side.
};

// One pipe into another, with the reader's back-pressure, its end and its breaking passed on too.
class Relay {
 public:
  Relay(EventLoop& loop, process::Descriptor from, process::Descriptor to,
        std::function<void(std::string_view)> observe, std::function<void()> on_end)
      : writer(loop, std::move(to), [this] { reader.close(); }),
        reader(
            loop, std::move(from),
            [this, observe = std::move(observe)](std::string_view bytes) {
              observe(bytes);
              writer.push(std::string(bytes));
              if (writer.queued_bytes() > kMaxBacklogBytes) writer.when_drained([hold = reader.hold()] {});
            },
            [this, on_end = std::move(on_end)] {
              if (on_end) on_end();
              writer.finish();
            }) {}

  process::Writer writer;
  process::Reader reader;
};

}  // namespace

int record(const std::vector<std::string>& command, const fs::path& file, const dialects::Dialect* dialect) {
  const auto loop = process::make_event_loop();
  TranscriptFile transcript(file, dialect);
  process::ProtocolStreams host = process::take_protocol_streams();
  std::optional<process::ExitStatus> exit;
  auto outcome = process::Child::start(*loop, {command, {}, process::own_environment()}, nullptr,
                                       [&](process::ExitStatus status) { exit = status; });
  if (const auto* error = std::get_if<process::LaunchError>(&outcome)) throw std::runtime_error(error->message);
  auto& started = std::get<process::Child::Started>(outcome);

  const Relay down(
      *loop, std::move(host.input), std::move(started.pipes.input),
      [&](std::string_view bytes) { transcript.wrote(Side::host, bytes); },
      [&] { transcript.recorder().host_closed_stdin(); });
  Relay up(
      *loop, std::move(started.pipes.output), std::move(host.output),
      [&](std::string_view bytes) { transcript.wrote(Side::plugin, bytes); }, nullptr);
  const auto pass_log_on = [&](std::string_view bytes) {
    transcript.wrote(Side::log, bytes);
    Streams::log(bytes);
  };
  process::Reader log(*loop, std::move(started.pipes.error), pass_log_on, nullptr);
  const process::StopSignals signals(*loop, [&](int signal) { ::kill(started.child->pid(), signal); });

  process::run_until(*loop, [&] { return exit.has_value(); });
  log.drain();
  up.reader.drain();
  transcript.recorder().plugin_exited(*exit);
  process::run_until(*loop, [&] { return up.writer.queued_bytes() == 0; }, std::chrono::seconds(5));
  if (exit->signal) die_of(*exit->signal);
  return exit->code.value_or(1);
}

}  // namespace plugboard::mocks
