#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "plugboard/runtime/host.hpp"

namespace plugboard::inspector {

struct Options {
  runtime::HostOptions host;
  std::string name;  // What the user called the plugin.
  // Asked at every start, so that a restart sees a manifest that has changed.
  std::function<Result<dialects::Manifest>(runtime::Host&)> read_manifest;
  std::uint16_t port = 0;  // 0 picks a free one.
};

// A page on one plugin, with the host and the server behind it. It is on loopback, behind a secret in its address.
class Inspector {
 public:
  Inspector(EventLoop& loop, Options options);
  Inspector(const Inspector&) = delete;
  Inspector& operator=(const Inspector&) = delete;
  ~Inspector();

  // Listens, begins to start the plugin, and gives the page's address. A plugin that does not exist is a failure; a
  // broken one is for the page to show.
  Result<std::string> open();
  // Stops the plugin, and any check.
  void shut_down(std::function<void()> on_stopped);

 private:
  class Parts;
  std::shared_ptr<Parts> parts_;
};

}  // namespace plugboard::inspector
