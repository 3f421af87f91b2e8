#include "plugboard/process/subprocess.hpp"

namespace plugboard::process {

std::variant<std::shared_ptr<Subprocess>, LaunchError> Subprocess::start(EventLoop& loop, const Command& command,
                                                                         std::shared_ptr<const Guardian> guardian,
                                                                         Handlers handlers) {
  auto self = std::make_shared<Subprocess>();
  auto outcome =
      Child::start(loop, command, std::move(guardian), while_alive(std::weak_ptr(self), &Subprocess::on_exit));
  if (auto* error = std::get_if<LaunchError>(&outcome)) return std::move(*error);

  const auto discard = [](std::string_view /*bytes*/) {};
  if (!handlers.on_output) handlers.on_output = discard;
  if (!handlers.on_errors) handlers.on_errors = discard;
  auto& [child, pipes] = std::get<Child::Started>(outcome);
  self->child_ = std::move(child);
  self->on_exit_ = std::move(handlers.on_exit);
  self->input_.emplace(loop, std::move(pipes.input), std::move(handlers.on_input_broken));
  self->output_.emplace(loop, std::move(pipes.output), std::move(handlers.on_output),
                        std::move(handlers.on_output_end));
  self->errors_.emplace(loop, std::move(pipes.error), std::move(handlers.on_errors), nullptr);
  return self;
}

void Subprocess::kill_now() {
  on_exit_ = nullptr;
  child_->reap();
  close_pipes();
}

void Subprocess::on_exit(ExitStatus status) {
  close_pipes();
  exit_ = status;
  if (on_exit_) std::exchange(on_exit_, nullptr)(status);
}

void Subprocess::close_pipes() {
  input_->close();
  // The log first, since an error that its output causes quotes it.
  errors_->drain();
  output_->drain();
}

}  // namespace plugboard::process
