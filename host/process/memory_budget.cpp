#include "plugboard/process/memory_budget.hpp"

#include <boost/asio/io_context.hpp>

namespace plugboard::process {
namespace {

// Asio's way to give each loop an object of its own.
class BudgetService final : public boost::asio::execution_context::service {
 public:
  static inline boost::asio::execution_context::id id;

  explicit BudgetService(boost::asio::execution_context& loop) : service(loop) {}

  std::shared_ptr<MemoryBudget> budget = std::make_shared<MemoryBudget>();

 private:
  void shutdown() override {}
};

}  // namespace

std::shared_ptr<MemoryBudget> MemoryBudget::of(EventLoop& loop) {
  return boost::asio::use_service<BudgetService>(static_cast<boost::asio::execution_context&>(loop)).budget;
}

std::shared_ptr<void> MemoryBudget::take_overdraft() {
  if (!overdraft_.expired()) return nullptr;
  const auto right = std::make_shared<bool>();
  overdraft_ = right;
  return right;
}

void MemoryBudget::report_freed() noexcept {
  peak_ = used_;
  try {
    if (on_freed_) on_freed_();
  } catch (const std::bad_alloc&) {
    return;  // The next report will do.
  }
}

}  // namespace plugboard::process
