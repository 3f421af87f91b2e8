#include "declarations/checks.hpp"

// checks.hpp says how to read this file.

#include "plugboard/process/descriptor.hpp"
void process_descriptor_hpp() {
  using namespace process;
  constructor<process::Descriptor>();
  constructor<process::Descriptor, int>();
  constructor<process::Descriptor, Descriptor&&>();
  method<Descriptor&(Descriptor) noexcept>(&Descriptor::operator=);
  method<int() const>(&Descriptor::get);
  method<int()>(&Descriptor::release);
  method<bool() const>(&Descriptor::operator bool);
  function<bool(int, string_view)>(&process::write_all);
  static_assert(aggregate<process::Pipe>(FIELD(read_end, Descriptor), FIELD(write_end, Descriptor)));
  function<optional<Pipe>()>(&process::make_pipe);
}

#include "plugboard/process/event_loop.hpp"
void process_event_loop_hpp() {
  using namespace process;
  static_assert(same_as<EventLoop, boost::asio::io_context>);
  static_assert(same_as<Clock, std::chrono::steady_clock>);
  static_assert(same_as<Duration, Clock::duration>);
  function<double(Duration)>(&to_seconds);
  function<Duration(double)>(&from_seconds);
  static_assert(is<double>(kMaxSeconds, 365.0 * 24 * 3600));
  function<std::function<void()>(size_t, std::function<void()>)>(&after_calls);
  function<shared_ptr<EventLoop>()>(&process::make_event_loop);
  function<void(EventLoop&, std::function<void()>)>(&process::post);
  function<bool(EventLoop&, const std::function<bool()>&, optional<Duration>)>(&process::run_until);
  static_assert(requires(EventLoop& loop, const std::function<bool()>& done) { process::run_until(loop, done); });
  constructor<process::Timer, EventLoop&>();
  method<void(Duration, std::function<void()>)>(&Timer::start);
  method<void()>(&Timer::cancel);
  enumerators(Watch::For::reading, Watch::For::writing);
  constructor<process::Watch, EventLoop&, Descriptor, Watch::For, std::function<void()>>();
  method<void()>(&Watch::arm, &Watch::close);
  method<int() const>(&Watch::fd);
  constructor<process::StopSignals, EventLoop&, std::function<void(int)>>();
  static_assert(requires(std::weak_ptr<Timer> timer) { while_alive(timer, &Timer::cancel)(); });
}

#include "plugboard/process/environment.hpp"
void process_environment_hpp() {
  using namespace process;
  static_assert(same_as<process::Environment, std::map<string, string, std::less<>>>);
  function<Environment()>(&process::own_environment);
  function<Environment(const optional<vector<string>>&)>(&process::inherited_environment);
  static_assert(requires { process::inherited_environment(); });
  function<optional<string>(const char*)>(&process::variable);
  function<void(const char*)>(&process::unset_variable);
  function<fs::path(const char*, const string&)>(&process::state_folder);
}

#include "plugboard/process/guardian.hpp"
void process_guardian_hpp() {
  using namespace process;
  constructor<process::Guardian>();
  method<void(int) const>(&Guardian::watch, &Guardian::forget);
}

#include "plugboard/process/launcher.hpp"
void process_launcher_hpp() {
  using namespace process;
  static_assert(
      aggregate<process::Command>(FIELD(argv, vector<string>), FIELD(cwd, fs::path), FIELD(environment, Environment)));
  static_assert(aggregate<process::LaunchError>(FIELD(not_found, bool), FIELD(message, string)));
  static_assert(
      aggregate<process::ChildPipes>(FIELD(input, Descriptor), FIELD(output, Descriptor), FIELD(error, Descriptor)));
  static_assert(aggregate<process::Launched>(FIELD(pid, int), FIELD(pipes, ChildPipes)));
  function<std::variant<Launched, LaunchError>(const Command&, const Guardian*)>(&process::launch);
}

#include "plugboard/process/child.hpp"
void process_child_hpp() {
  using namespace process;
  static_assert(aggregate<process::ExitStatus>(FIELD(code, optional<int>), FIELD(signal, optional<int>)));
  method<string() const>(&ExitStatus::describe);
  static_assert(same_as<Child::ExitHandler, std::function<void(ExitStatus)>>);
  static_assert(aggregate<Child::Started>(FIELD(child, std::unique_ptr<Child>), FIELD(pipes, ChildPipes)));
  function<std::variant<Child::Started, LaunchError>(EventLoop&, const Command&, shared_ptr<const Guardian>,
                                                     Child::ExitHandler)>(&Child::start);
  constructor<process::Child, int, shared_ptr<const Guardian>, Child::ExitHandler>();
  method<int() const>(&Child::pid);
  method<void() const>(&Child::terminate, &Child::kill);
  method<void(int) const>(&Child::signal_alone);
  method<void()>(&Child::reap);
  method<vector<string>() const>(&Child::others_in_group);
  static_assert(copyable<ExitStatus, Command, LaunchError>);
}

#include "plugboard/process/confined_folder.hpp"
void process_confined_folder_hpp() {
  using namespace process;
  enumerators(FileError::Kind::not_found, FileError::Kind::wrong_type, FileError::Kind::too_large, FileError::Kind::io);
  static_assert(std::derived_from<process::FileError, std::runtime_error>);
  static_assert(same_as<decltype(FileError::kind), FileError::Kind>);
  constructor<process::FileError, FileError::Kind, const string&>();
  static_assert(same_as<ConfinedFolder::Path, vector<string>>);
  static_assert(
      aggregate<ConfinedFolder::Entry>(FIELD(name, string), FIELD(is_folder, bool), FIELD(size, std::uint64_t)));
  constructor<process::ConfinedFolder, const fs::path&>();
  function<ConfinedFolder(const fs::path&)>(&ConfinedFolder::make);
  method<void() const>(&ConfinedFolder::lock);
  method<string(const ConfinedFolder::Path&, size_t) const>(&ConfinedFolder::read);
  method<void(const ConfinedFolder::Path&, string_view) const>(&ConfinedFolder::write);
  method<bool(const ConfinedFolder::Path&, string_view) const>(&ConfinedFolder::create);
  method<vector<ConfinedFolder::Entry>(const ConfinedFolder::Path&) const>(&ConfinedFolder::list);
  method<void(const ConfinedFolder::Path&) const>(&ConfinedFolder::remove);
}

#include "plugboard/process/interrupt.hpp"
void process_interrupt_hpp() {
  using namespace process;
  function<void(std::function<void()>)>(&process::before_dying_of_interrupt);
}

#include "plugboard/process/secrets.hpp"
void process_secrets_hpp() {
  using namespace process;
  static_assert(is<string_view>(Secrets::kRedacted, "[redacted]"));
  method<optional<string>(const string&)>(&Secrets::conceal);
  method<string(string) const>(&Secrets::redacted);
  method<const vector<string>&() const>(&Secrets::all);
  constructor<process::Secrets>();
  static_assert(copyable<Secrets>);
}

#include "plugboard/process/log_ring.hpp"
void process_log_ring_hpp() {
  using namespace process;
  static_assert(is<size_t>(LogRing::kKeptBytes, 64 * 1024));
  method<void(string_view)>(&LogRing::append, &LogRing::note);
  method<vector<string>(size_t) const>(&LogRing::last_lines);
  static_assert(requires(LogRing& object) { object.last_lines(); });
  method<void(const string&)>(&LogRing::conceal);
  method<string(string) const>(&LogRing::redacted);
  constructor<process::LogRing>();
  static_assert(copyable<LogRing>);
}

#include "plugboard/process/pipes.hpp"
void process_pipes_hpp() {
  using namespace process;
  static_assert(same_as<process::Hold, shared_ptr<void>>);
  constructor<process::Reader, EventLoop&, Descriptor, std::function<void(string_view)>, std::function<void()>>();
  method<Hold()>(&Reader::hold);
  method<void()>(&Reader::drain, &Reader::close);
  static_assert(same_as<Outbox::Ticket, std::uint64_t>);
  static_assert(is<Outbox::Ticket>(Outbox::kNeverSent, UINT64_MAX));
  method<Outbox::Ticket(string)>(&Outbox::push);
  method<bool(Outbox::Ticket)>(&Outbox::withdraw);
  method<size_t() const>(&Outbox::queued_bytes);
  method<void()>(&Outbox::cork, &Outbox::uncork);
  static_assert(std::has_virtual_destructor_v<process::Outbox>);
  struct LeastOutbox : process::Outbox {
    Ticket push(string) override { std::terminate(); }
    bool withdraw(Ticket) override { std::terminate(); }
    size_t queued_bytes() const override { std::terminate(); }
  };
  constructor<LeastOutbox>();
  struct OverridingOutbox : process::Outbox {
    void cork() override = 0;
    void uncork() override = 0;
  };
  static_assert(std::derived_from<process::Writer, Outbox>);
  constructor<process::Writer, EventLoop&, Descriptor, std::function<void()>>();
  method<Writer::Ticket(string)>(&Writer::push);
  method<bool(Writer::Ticket)>(&Writer::withdraw);
  method<size_t() const>(&Writer::queued_bytes, &Writer::unread_bytes);
  method<void()>(&Writer::cork, &Writer::uncork, &Writer::finish, &Writer::close);
  method<void(std::function<void()>)>(&Writer::when_drained);
  method<bool() const>(&Writer::is_open);
}

#include "plugboard/process/self.hpp"
void process_self_hpp() {
  using namespace process;
  function<void()>(&process::prepare_for_children);
  function<void()>(&process::raise_descriptor_limit);
  function<void()>(&process::restore_descriptor_limit);
  function<fs::path()>(&process::own_folder);
  static_assert(aggregate<process::ProtocolStreams>(FIELD(input, Descriptor), FIELD(output, Descriptor)));
  function<ProtocolStreams()>(&process::take_protocol_streams);
  function<void(const ProtocolStreams&)>(&process::give_back);
  function<vector<string>()>(&process::own_command);
  enumerators(process::StandardStream::input, process::StandardStream::output, process::StandardStream::error);
  function<bool(StandardStream)>(&process::is_terminal);
  function<bool(StandardStream)>(&process::wants_colour);
  function<Descriptor(StandardStream)>(&process::duplicate);
  static_assert(static_cast<int>(StandardStream::input) == 0 && static_cast<int>(StandardStream::output) == 1 &&
                static_cast<int>(StandardStream::error) == 2);
}

#include "plugboard/process/strangers.hpp"
void process_strangers_hpp() {
  using namespace process;
  function<vector<int>()>(&process::all_pids);
  function<vector<int>(const string&)>(&process::running_with_argument);
  function<void(const string&)>(&process::kill_those_with_argument);
  function<bool(int, const string&)>(&process::is_listed);
}

#include "plugboard/process/temporary_file.hpp"
void process_temporary_file_hpp() {
  using namespace process;
  function<fs::path(const fs::path&, const string&, const string&, string_view)>(&process::write_temporary_file);
}

#include "plugboard/process/worker.hpp"
void process_worker_hpp() {
  using namespace process;
  static_assert(same_as<Worker::Job, std::function<void()>>);
  constructor<process::Worker, EventLoop&>();
  method<size_t() const>(&Worker::backlog);
  method<void(int (*)(), void (*)(int))>(&Worker::run<int (*)(), void (*)(int)>);
}
