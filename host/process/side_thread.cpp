#include "plugboard/process/side_thread.hpp"

#include <boost/asio/io_context.hpp>

#include "plugboard/process/time_slice.hpp"

namespace plugboard::process {
namespace {

class SideThreadService final : public boost::asio::execution_context::service {
 public:
  static inline boost::asio::execution_context::id id;

  explicit SideThreadService(EventLoop& loop) : service(loop) {
    const auto give_way = [] { set_time_slice(std::chrono::milliseconds(50)); };
    worker.emplace(loop, Worker::Options{.on_start = give_way, .is_awaited = true});
  }

  std::optional<Worker> worker;

 private:
  void shutdown() override { worker.reset(); }
};

}  // namespace

Worker& side_thread_of(EventLoop& loop) { return *boost::asio::use_service<SideThreadService>(loop).worker; }

}  // namespace plugboard::process
