// The child of the tests in this folder. Its first argument says what it does.
#include <cstdio>
#include <thread>

#include <fcntl.h>
#include <io.h>

#include "plugboard/process/blocking_stdio.hpp"
#include "plugboard/process/output.hpp"
#include "plugboard/process/relatives.hpp"
#include "plugboard/process/subprocess.hpp"
#include "plugboard/process/windows/win32.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::test {
namespace {

using namespace process;
using Words = std::vector<std::string>;

int describe_start(const Words& arguments) {
  wire::ArrayWriter words;
  for (const std::string& word : arguments) words.string(word);
  wire::ObjectWriter variables;
  for (const auto& [name, value] : own_environment()) variables.string(name, value);
  print(wire::ObjectWriter()
            .json("arguments", words.finish())
            .json("variables", variables.finish())
            .string("folder", std::filesystem::current_path().string())
            .finish());
  return 0;
}

// As a plugin does: on the loop, with the streams that it has inherited.
int echo_on_loop() {
  const auto loop = make_event_loop();
  ProtocolStreams streams = take_protocol_streams();
  std::puts("stray");
  bool is_over = false;
  Writer output(*loop, std::move(streams.output), [] { std::exit(7); });
  const Reader input(
      *loop, std::move(streams.input), [&](std::string_view bytes) { output.push(std::string(bytes)); },
      [&] { is_over = true; });
  run_until(*loop, [&] { return is_over && output.queued_bytes() == 0; });
  return 0;
}

// Passes a command's streams through the C runtime's own text mode: its stdin, or else its stdout.
int relay_in_text_mode(bool is_for_input, const Words& command) {
  ::_setmode(is_for_input ? 0 : 1, _O_TEXT);
  const auto loop = make_event_loop();
  const auto pass_on = [](std::string_view bytes) { ::_write(1, bytes.data(), bytes.size()); };
  const auto plugin =
      std::get<0>(Subprocess::start(*loop, {command, {}, own_environment()}, nullptr, {.on_output = pass_on}));
  std::thread([&] {
    std::string bytes(64 * 1024, '\0');
    for (int count = 0; (count = ::_read(0, bytes.data(), bytes.size())) > 0;)
      post(*loop, [&, piece = bytes.substr(0, count)] { plugin->input().push(piece); });
    post(*loop, [&] { plugin->input().finish(); });
  }).detach();
  run_until(*loop, [&] { return plugin->exit().has_value(); });
  ::ExitProcess(plugin->exit()->code.value_or(1));
}

int wait_for_stop_signal() {
  const auto loop = make_event_loop();
  int received = 0;
  const StopSignals signals(*loop, [&](int signal) { received = signal; });
  print("waiting\n");
  run_until(*loop, [&] { return received != 0; });
  return received;
}

// Its console has no window, and a code page that is not UTF-8.
int show_console() {
  if (!::SetConsoleOutputCP(437)) return 1;
  const Descriptor screen = own_handle(
      ::CreateFileW(L"CONOUT$", GENERIC_READ | GENERIC_WRITE, FILE_SHARE_WRITE, nullptr, OPEN_EXISTING, 0, nullptr));
  write_all(screen.get(), "séance Ж");
  std::wstring shown(8, L'\0');
  DWORD count = 0;
  ::ReadConsoleOutputCharacterW(handle_of(screen), shown.data(), shown.size(), {0, 0}, &count);
  return shown == L"séance Ж" ? 0 : 2;
}

int act(const std::string& mode, const Words& arguments) {
  if (mode == "describe") return describe_start(arguments);
  if (mode == "echo") return echo_on_loop();
  if (mode == "text-in" || mode == "text-out") return relay_in_text_mode(mode == "text-in", arguments);
  if (mode == "stop-signal") return wait_for_stop_signal();
  if (mode == "console") return show_console();
  if (mode == "exit") ::ExitProcess(std::stoul(arguments.at(0), nullptr, 0));
  if (mode == "crash") *static_cast<volatile int*>(::UlongToPtr(arguments.size())) = 0;
  if (mode == "set-event") return ::SetEvent(handle_of(std::stoi(arguments.at(0)))) ? 0 : 1;
  if (mode == "leave-child" || mode == "keep-child") print(std::to_string(start_sleeping_child(600)) + '\n');
  if (mode == "close-stdin") {
    close_stream(StandardStream::input);
    print("closed\n");
  }
  if (mode != "leave-child") ::Sleep(INFINITE);
  return 0;
}

}  // namespace
}  // namespace plugboard::test

int main(int argc, char** argv) { return plugboard::test::act(argv[1], {argv + 2, argv + argc}); }
