#include "plugboard/gateway/gathering.hpp"

#include <fmt/format.h>

#include "plugboard/gateway/failures.hpp"
#include "plugboard/rpc/memory_failures.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::gateway {
namespace {

struct Gathering {
  explicit Gathering(EventLoop& loop) : timer(loop) {}

  std::vector<Part> parts;
  std::size_t awaited = 0;
  std::function<void(const std::vector<Part>&)> done;
  process::Timer timer;

  void finish() {
    if (!done) return;
    timer.cancel();
    for (const Part& part : parts) {
      if (!part.items) part.plugin->note_missed();
    }
    std::exchange(done, nullptr)(std::exchange(parts, {}));
  }
  void count_one() {
    if (--awaited == 0) finish();
  }
};

Failure why_not_ready(const SharedPlugin& plugin) {
  if (plugin.last_failure()) return *plugin.last_failure();
  return refusal(FailureKind::deadline, failure_codes::kTimeout,
                 fmt::format("{} was not ready within {:g} s (list-timeout)", plugin.name(),
                             to_seconds(plugin.context().options.list_timeout)));
}

// Reads one list of one server, page by page.
class Paging : public std::enable_shared_from_this<Paging> {
 public:
  Paging(PluginPtr plugin, ListKind kind, PartHandler on_read)
      : plugin_(std::move(plugin)),
        budget_(process::MemoryBudget::of(plugin_->context().loop())),
        kind_(kind),
        on_read_(std::move(on_read)) {}

  void ask(wire::JsonView cursor) {
    plugin_->instance()->invoke(kind_.method, wire::ObjectWriter().json("cursor", cursor.raw()).finish(),
                                [self = shared_from_this()](const Result<Reply>& reply) { self->take(reply); });
  }

 private:
  static constexpr int kMaxPages = 1000;

  void take(const Result<Reply>& reply) {
    if (!reply) {
      // Many servers have resources, and no method for templates.
      if (is_method_not_found(reply.failure())) return on_read_(std::string("[]"));
      return on_read_(redacted_if_shared(*plugin_, reply.failure()));
    }
    const auto [page, cursor] = wire::JsonView(reply->result).pick(kind_.member, "nextCursor");
    if (!page.is_array()) return fail(must_be(kind_.member, "an array", page));
    if (!memory_.try_set(memory_.bytes() + page.raw().size())) return on_read_(rpc::no_room_for("a list", *budget_));
    if (++pages_ > kMaxPages || memory_.bytes() > mcp::kMaxCatalogueBytes)
      return fail(fmt::format("it is over the limit of {} pages or {} MiB", kMaxPages, mcp::kMaxCatalogueBytes >> 20));
    for (const wire::JsonView item : page.elements()) items_.json(item.raw());
    if (cursor.is_string()) return ask(cursor);
    on_read_(items_.finish());
  }

  void fail(std::string_view why) const {
    on_read_(Failure{FailureKind::plugin, std::string(failure_codes::kInvalidResult),
                     fmt::format("{} gave an invalid result for {}: {}", plugin_->name(), kind_.method, why),
                     Outcome::completed});
  }

  PluginPtr plugin_;
  std::shared_ptr<process::MemoryBudget> budget_;
  process::Claim memory_{budget_};
  ListKind kind_;
  PartHandler on_read_;
  wire::ArrayWriter items_;
  int pages_ = 0;
};

}  // namespace

void read_nothing(const PluginPtr& /*plugin*/, const PartHandler& on_read) { on_read(std::string()); }

void gather(const Context& context, const Plugins& plugins, WaitLimit limit, const PartReader& read,
            std::function<void(const std::vector<Part>&)> done) {
  const bool has_deadline = limit == WaitLimit::list_timeout;
  const auto gathering = std::make_shared<Gathering>(context.loop());
  gathering->awaited = plugins.size() + 1;
  gathering->done = std::move(done);
  for (const PluginPtr& plugin : plugins) gathering->parts.push_back({plugin, why_not_ready(*plugin)});
  for (std::size_t index = 0; index < plugins.size(); ++index) {
    const PluginPtr& plugin = plugins[index];
    const auto is_awaited = std::make_shared<bool>(true);
    const auto take = [gathering, index, is_awaited](Result<std::string> items) {
      if (gathering->done) gathering->parts[index].items = std::move(items);
      if (std::exchange(*is_awaited, false)) gathering->count_one();
    };
    plugin->when_started([weak = std::weak_ptr(plugin), read, take, gathering](const std::optional<Failure>& failure) {
      if (failure) return take(*failure);
      if (gathering->done) read(weak.lock(), take);
    });
    if (has_deadline && plugin->is_overdue()) take(why_not_ready(*plugin));
  }
  if (has_deadline && gathering->awaited > 1)
    gathering->timer.start(context.options.list_timeout, while_alive(std::weak_ptr(gathering), &Gathering::finish));
  gathering->count_one();
}

void gather_list(const std::shared_ptr<Roster>& roster, Plugins (Roster::*which)() const, PartReader read,
                 std::function<void(Roster&, const std::vector<Part>&)> done) {
  roster->refresh([&all = *roster, which, read = std::move(read), done = std::move(done)] {
    const WaitLimit limit = all.all().size() > 1 ? WaitLimit::list_timeout : WaitLimit::none;
    gather(all.context(), (all.*which)(), limit, read, while_alive(all.weak_from_this(), done));
  });
}

PartReader reader_of(ListKind kind) {
  return [kind](const PluginPtr& plugin, PartHandler on_read) {
    if (!plugin->offers(kind.feature).is_object()) return on_read(std::string("[]"));
    std::make_shared<Paging>(plugin, kind, std::move(on_read))->ask({});
  };
}

void answer_list(const Roster& roster, Request& request, std::string_view member, std::string_view items,
                 const std::vector<Part>& parts) {
  std::vector<std::string> causes;
  wire::ObjectWriter missing;
  for (const Part& part : parts) {
    if (part.items) continue;
    causes.push_back(explain(part.items.failure()));
    missing.string(part.plugin->id(), causes.back());
  }
  if (causes.size() == 1 && roster.all().size() == 1) return request.fail(wire::error_codes::kInternalError, causes[0]);
  const std::string meta = wire::ObjectWriter().json("plugboard/missing", missing.finish()).finish();
  request.succeed(wire::ObjectWriter().verbatim(member, items).verbatim("_meta", causes.empty() ? "" : meta).finish());
}

}  // namespace plugboard::gateway
