#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "plugboard/process/worker.hpp"
#include "plugboard/rpc/peer.hpp"

// Requests that a plugin makes of its host.
namespace plugboard::dialects {

struct ReverseCall {
  std::string plugin_id;
  std::string method;
  std::string params;  // JSON, or empty.
};

struct ReverseAnswer {
  std::string json;  // The result, or the error object.
  bool is_error = false;
  std::string warning = {};  // For the logs.

  static ReverseAnswer error(std::int64_t code, std::string_view message, std::string_view data = {});
  // The response to the request with this id.
  [[nodiscard]] std::string to(std::string_view id) const {
    return is_error ? wire::encode_error(id, json) : wire::encode_result(id, json);
  }
};

// Call it on the loop's thread, at any time. It does nothing a second time, or if the plugin has gone.
using ReverseResponder = std::function<void(ReverseAnswer)>;
using ReverseHandler = std::function<void(ReverseCall, ReverseResponder)>;
// By method.
using ReverseHandlers = std::map<std::string, ReverseHandler, std::less<>>;

ReverseResponder responder_for(const std::shared_ptr<rpc::Peer>& peer, const wire::Envelope& request);

// Serves requests that need the disk, off the event loop and in order. A plugin that asks faster than the disk works
// is not read until it has caught up.
class DiskQueue {
 public:
  explicit DiskQueue(EventLoop& loop) : DiskQueue(loop, nullptr) {}
  DiskQueue(EventLoop& loop, std::function<void(const std::string&)> on_warning)
      : budget_(process::MemoryBudget::of(loop)), on_warning_(std::move(on_warning)), worker_(loop) {}

  // `work` gets the request's params, and runs on another thread.
  void serve(const std::shared_ptr<rpc::Peer>& peer, const wire::Envelope& request,
             std::function<ReverseAnswer(wire::JsonView params)> work);

 private:
  std::shared_ptr<process::MemoryBudget> budget_;
  std::function<void(const std::string&)> on_warning_;
  process::Worker worker_;
};

}  // namespace plugboard::dialects
