#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "plugboard/dialects/driver.hpp"

namespace plugboard::dialects::ora {

// `ora/childprocess/*`: the programs that the host runs for one agent plugin. They are killed with this object.
class ChildProcesses : public std::enable_shared_from_this<ChildProcesses> {
 public:
  // Both must outlive it.
  ChildProcesses(const DriverContext& context, rpc::Peer& plugin) : context_(context), plugin_(plugin) {}

  // Nothing for a method that is not one of these.
  std::optional<ReverseAnswer> serve(std::string_view method, wire::JsonView params);

 private:
  struct Running {
    std::unique_ptr<process::Child> child;
    std::optional<process::Writer> input;
    std::optional<process::Reader> output;
    std::optional<process::Reader> errors;
  };

  ReverseAnswer spawn(wire::JsonView params);
  static ReverseAnswer write(Running& running, wire::JsonView encoded);
  void pass_output_on(const std::string& id, std::string_view stream, std::string_view bytes);
  void on_exit(const std::string& id, process::ExitStatus status);

  const DriverContext& context_;
  rpc::Peer& plugin_;
  std::map<std::string, Running> running_;
  std::vector<process::Hold> holds_;  // On the children's output, while the plugin is behind.
  std::uint64_t spawned_ = 0;
};

}  // namespace plugboard::dialects::ora
