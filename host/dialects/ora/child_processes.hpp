#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "plugboard/dialects/reverse_calls.hpp"

namespace plugboard::dialects::ora {

// `ora/childprocess/*`: the programs that the host runs for one agent plugin. They are killed with this object.
class ChildProcesses : public std::enable_shared_from_this<ChildProcesses> {
 public:
  // The plugin that they are run for.
  struct Owner {
    EventLoop& loop;
    std::shared_ptr<const process::Guardian> guardian;
    std::filesystem::path package;
    std::function<process::Command()> command;  // Its own, for the environment and the folder.
    // Returns how many bytes the plugin has yet to read.
    std::function<std::size_t(std::string_view method, std::string_view params)> notify;
    std::function<void(std::function<void()>)> when_drained;
  };

  explicit ChildProcesses(Owner plugin) : plugin_(std::move(plugin)) {}

  // Nothing for a method that is not one of these.
  std::optional<ReverseAnswer> serve(std::string_view method, wire::JsonView params);

 private:
  ReverseAnswer spawn(wire::JsonView params);
  ReverseAnswer write(process::Writer& input, wire::JsonView encoded) const;
  void pass_output_on(const std::string& id, std::string_view stream, std::string_view bytes);
  void on_exit(const std::string& id, process::ExitStatus status);

  Owner plugin_;
  std::map<std::string, std::shared_ptr<process::Subprocess>> running_;
  std::vector<process::Hold> holds_;  // On the children's output, while the plugin is behind.
  std::uint64_t spawned_ = 0;
};

}  // namespace plugboard::dialects::ora
