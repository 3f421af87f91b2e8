#include "plugboard/inspector/transcripts.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "plugboard/wire/json_writer.hpp"

namespace plugboard::inspector {
namespace {

std::string mark_of_loss(const std::string& what) {
  const std::string line = "[plugboard] earlier " + what + " were not kept\n";
  return rpc::Traffic{rpc::Side::log, rpc::Traffic::Kind::bytes, line}.to_json() + '\n';
}

}  // namespace

double round_to_microseconds(double seconds) { return std::round(seconds * 1e6) / 1e6; }

void Transcripts::add(rpc::Traffic entry, const dialects::Dialect& dialect, std::uint64_t row) {
  std::shared_ptr<Process>& known = running_[entry.pid];
  if (!known) known = std::make_shared<Process>(Process{dialect, entry.seconds});
  std::shared_ptr<Process> process = known;
  if (entry.is_exit()) running_.erase(entry.pid);
  entry.seconds = round_to_microseconds(entry.seconds - process->start);

  Queue& queue = entry.from == rpc::Side::log ? stderr_ : messages_;
  queue.entries.push_back({std::move(entry), row, std::move(process)});
  queue.bytes += cost_of(queue.entries.back());
  while (queue.bytes > queue.max_bytes) {
    const Kept& oldest = queue.entries.front();
    (*oldest.process).*queue.has_lost = true;
    queue.bytes -= cost_of(oldest);
    queue.entries.pop_front();
  }
}

std::optional<std::string> Transcripts::text_at(std::uint64_t row) const {
  std::vector<const Kept*> all;
  all.reserve(messages_.entries.size() + stderr_.entries.size());
  for (const Kept& kept : messages_.entries) all.push_back(&kept);
  for (const Kept& kept : stderr_.entries) all.push_back(&kept);
  if (all.empty()) return std::nullopt;
  std::ranges::sort(all, {}, &Kept::row);
  const auto after = std::ranges::upper_bound(all, row, {}, &Kept::row);
  const Kept* const nearest = after == all.begin() ? *after : *std::prev(after);
  const Process& process = *nearest->process;

  std::string text =
      wire::ObjectWriter().integer("transcript", 1).string("dialect", process.dialect.name).finish() + '\n';
  if (process.has_lost_messages) text += mark_of_loss("messages");
  if (process.has_lost_stderr) text += mark_of_loss("lines of stderr");
  for (const Kept* const kept : all) {
    if (kept->process.get() == &process) text.append(kept->entry.to_json()).append("\n");
  }
  return text;
}

}  // namespace plugboard::inspector
