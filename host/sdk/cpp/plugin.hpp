#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

// Write a tool once, and serve it in any dialect. docs/sdk-cpp.md is the manual.
namespace plugboard::sdk {

using Json = nlohmann::json;

// What a handler may throw. Any other exception is an Error with the code -32603.
struct Error : std::runtime_error {
  Error(int error_code, const std::string& message, Json details = {})
      : std::runtime_error(message), code(error_code), data(std::move(details)) {}
  int code;
  Json data;
};
struct InvalidArguments : Error {
  explicit InvalidArguments(const std::string& message, Json details = {})
      : Error(-32602, message, std::move(details)) {}
};
// The tool ran, and did not succeed. Its caller, often a model, gets to read why.
struct ToolFailure : Error {
  explicit ToolFailure(const std::string& message, Json details = {}) : Error(-32000, message, std::move(details)) {}
};
// The host's refusal of a request, with its own code. If it is not caught, the call fails with -32603.
struct HostError : Error {
  using Error::Error;
};
// The effect may or may not have happened. No dialect has a reply for that, so the plugin exits without one.
struct OutcomeUnknown : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class LogLevel { debug, info, warn, error };

class Call;
using Handler = std::function<Json(Call&)>;

// The running plugin. Any thread may use it.
class Context {
 public:
  virtual ~Context() = default;

  // As an ora-ipc host gave them. In the other dialects there is only the plugin's name, and its folder.
  struct Identity {
    std::string extension_id;
    std::filesystem::path extension_path;
    std::filesystem::path storage_path = {};
    std::string session_id = {};
  };
  [[nodiscard]] virtual const Identity& identity() const = 0;
  // Requested when the host wants the plugin to stop. A long handler should look at it.
  [[nodiscard]] virtual std::stop_token shutdown_signal() const = 0;

  // A line on stderr, with any credential that the plugin has been given redacted.
  virtual void log(LogLevel level, std::string_view message) = 0;
  // These run at the plugin's end, last first.
  virtual void subscribe(std::function<void()> dispose) = 0;
  // A method with no declared parameters, for ora-ipc, whose hosts need no list of methods.
  virtual void register_handler(const std::string& method, Handler handler) = 0;
  // False in the dialects that cannot carry it: webcodex, ora and mcp. Throws Error if it is no valid message.
  virtual bool notify(const std::string& method, const Json& params) = 0;
  // Asks the host, and waits. Throws HostError, also if the dialect has no such requests.
  virtual Json ask_host(const std::string& method, const Json& params) = 0;
};

// One call of a tool, on a thread that it has to itself until it returns.
class Call {
 public:
  Call(Context& running, Json given, Json from_host)
      : plugin(running), arguments(std::move(given)), context(std::move(from_host)) {}

  // These two throw InvalidArguments.
  template <typename Value>
  [[nodiscard]] Value get(const std::string& name) const {
    if (!arguments.contains(name)) throw InvalidArguments("arguments." + name + " is required");
    return convert<Value>(arguments[name], "arguments." + name);
  }
  // All the arguments, as any type that nlohmann/json can make.
  template <typename Value>
  [[nodiscard]] Value decode() const {
    return convert<Value>(arguments, "arguments");
  }
  // From the host or else, if the plugin declares it, from the environment.
  [[nodiscard]] std::optional<std::string> credential(const std::string& name) const;
  // Context::ask_host, with this call's id where the dialect wants it.
  [[nodiscard]] Json ask_host(const std::string& method, Json params) const;

  Context& plugin;
  const Json arguments;  // They match the tool's parameters, and have its defaults.
  const Json context;    // Executa's, with "credentials"; or an Ora page's "surface".
  // For webcodex and mcp: the result in words, if its JSON is not what a model should read.
  std::optional<std::string> text;
  // For mcp: requested when the client has cancelled the call, whose result then goes nowhere.
  std::stop_token cancel_signal;
  // For mcp: tells the client how far the call has got. `total` is 0 if it is unknown.
  std::function<void(double done, double total)> report_progress = [](double /*done*/, double /*total*/) {};

 private:
  template <typename Value>
  static Value convert(const Json& json, const std::string& name) {
    try {
      return json.get<Value>();
    } catch (const Json::exception& error) {
      throw InvalidArguments(name + ": " + error.what());
    }
  }
};

enum class Type { string, integer, number, boolean, array, object };

struct Parameter {
  std::string name;
  Type type;
  std::string description;
  bool required = true;  // Unless it has a default.
  Json default_value = {};
  std::vector<Json> choices = {};
  Type item_type = Type::string;  // Of an array.
};

// When an Executa response goes by file.
struct FileTransport {
  enum class Mode { threshold, always, never } mode = Mode::threshold;
  std::size_t threshold_bytes = 0;       // 0 for 512 KiB.
  std::filesystem::path directory = {};  // Empty for the system's temporary one.
  std::string prefix = {};               // Empty for "executa-resp-".
};

struct Tool {
  std::string name;
  std::string description;
  std::vector<Parameter> parameters = {};
  Handler handler;

  std::string title = {};
  // JSON Schemas, within the limits of the dialect that is served. The first takes the place of `parameters`.
  Json input_schema = {};
  Json output_schema = {};
  Json annotations = {};
  std::optional<std::chrono::seconds> timeout = {};  // How long an Executa host is to wait.
  FileTransport file_transport = {};
  bool one_at_a_time = false;  // Its calls wait for each other, in their order.
  // For command.hpp: what a fresh copy of this program does for a call. It returns the exit status.
  std::function<int(const Json& request)> in_own_process = {};
};

struct Credential {
  std::string name;
  std::string description;
  bool required = true;
};

struct Info {
  std::string name;
  std::string version = "0.1.0";  // Semantic.
  std::string description = name;
  std::string display_name = name;
  std::vector<Credential> credentials = {};
  std::vector<std::string> host_capabilities = {};  // The families of Executa's reverse calls, such as "storage".
  bool one_at_a_time = false;                       // The calls of all its tools wait for each other, in their order.
};

enum class Dialect { ora_ipc, ora, webcodex, executa, mcp };

struct ServeOptions {
  Dialect dialect = Dialect::ora_ipc;
  // These two are for Executa, and its official host takes neither.
  bool one_shot = false;
  bool pretty = false;
  // Any dialect that the SDK serves, spelled as for --dialect. If it is given, it takes the place of `dialect`.
  std::string dialect_name = {};
};

class Plugin {
 public:
  // Make it first: from here on stdin is empty and stdout goes to stderr, for this process and its children.
  explicit Plugin(Info info);
  Plugin(const Plugin&) = delete;
  Plugin& operator=(const Plugin&) = delete;
  ~Plugin();

  // Throws std::invalid_argument for a tool that is wrong in every dialect.
  void add(Tool tool);
  // Runs at ora-ipc's $/activate, and in the other dialects before the first call.
  void on_activate(std::function<void(Context&)> activate);
  // Runs at the end if that has, once the calls are over.
  void on_deactivate(std::function<void()> deactivate);
  // Runs when arguments do not match a tool's parameters. What it throws takes the place of the usual error.
  void on_invalid_arguments(std::function<void(const InvalidArguments&)> refuse);

  // These serve until the host is done, and return the exit status: 2 if the dialect cannot carry a tool.
  int serve(const ServeOptions& options);
  // The same, with --dialect, --one-shot, --pretty, --help and --version read from the command line.
  int run(int argc, char** argv, ServeOptions defaults = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace plugboard::sdk
