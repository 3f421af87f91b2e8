#include <algorithm>

#include "plugboard/orca/documents.hpp"
#include "plugboard/orca/tool.hpp"
#include "plugboard/sdk/json.hpp"

namespace plugboard::orca {
namespace {

constexpr std::size_t kMaxRowBytes = 1024 * 1024;

void append_new(std::vector<Json>& known, const Json& more) {
  for (const Json& item : more) {
    if (std::ranges::count(known, item) == 0) known.push_back(item);
  }
}

// How far the pages read so far can be trusted. The worst page decides.
class Provenance {
 public:
  explicit Provenance(const Json& first) : source_(at(first, "source")), identity_(at(first, "sourceIdentity")) {}

  void add(const Json& page) {
    if (at(page, "source") != source_ || at(page, "sourceIdentity") != identity_)
      throw Failure("source_changed", "the worker's output came from another source midway; read it again");
    is_exact_ = is_exact_ && at(page, "sourceExact") == true && !is_terminal();
    is_whole_ = is_whole_ && at(page, "contentComplete") == true && at(page, "transcript.limited") != true;
    const Json& promised = at(page, "transcript.returnedMessageCount");
    is_whole_ = is_whole_ && (promised.is_null() || promised == at(page, "transcript.messages").size());
    append_new(clipping_, at(page, "clipping"));
    if (!is_text(fallback_)) fallback_ = at(page, "fallbackReason");
  }

  [[nodiscard]] bool is_terminal() const { return source_ == "terminal"; }

  [[nodiscard]] Json integrity(bool exhausted) const {
    const Json warning = worst_warning(exhausted);
    return {{"complete", warning.is_null()}, {"source", source_.is_null() ? "unknown" : source_},
            {"sourceExact", is_exact_},      {"contentComplete", is_whole_},
            {"pageExhausted", exhausted},    {"clipping", clipping_},
            {"fallbackReason", fallback_},   {"warning", warning}};
  }

 private:
  // Null if there is none.
  [[nodiscard]] Json worst_warning(bool exhausted) const {
    if (!is_exact_) return "not_exact_transcript";
    if (!is_whole_) return "underlying_source_incomplete";
    if (!clipping_.empty()) return "clipped";
    if (!exhausted) return "pagination_incomplete";
    return nullptr;
  }

  Json source_;
  Json identity_;
  bool is_exact_ = true;
  bool is_whole_ = true;
  std::vector<Json> clipping_;
  Json fallback_;
};

Json read_page(const Request& request, const Json& cursor) {
  return request.read({"orchestration",
                       "worker-read",
                       {{"dispatch", request["dispatchId"]},
                        {"source", request["source"]},
                        {"limit", request["limit"]},
                        {"cursor", cursor}}});
}

Json read_worker(const Request& request) {
  Json receipt = read_page(request, request["cursor"]);
  Provenance provenance(receipt["result"]);
  provenance.add(receipt["result"]);
  receipt["integrity"] = provenance.integrity(/*exhausted=*/false);
  return receipt;
}

Json rows_of(const Json& page, const Json& dispatch) {
  if (!page.is_object()) throw Failure("invalid_page", "Orca's page is not an object");
  if (is_text(at(page, "dispatchId")) && page["dispatchId"] != dispatch)
    throw Failure("source_mismatch", "Orca gave the output of another Dispatch, " + in_words(page["dispatchId"]));
  const Json& rows = first_of(page, {"transcript.messages", "transcript.events", "terminal.tail", "rows"});
  if (!rows.is_null() && !rows.is_array()) throw Failure("invalid_page", "the rows of Orca's page are not an array");
  return rows;
}

Json next_cursor_of(const Json& page) {
  for (const char* path : {"cursor", "terminal.nextCursor", "transcript.nextCursor", "nextCursor"}) {
    if (const Json& cursor = at(page, path); !cursor.is_null() && !in_words(cursor).empty()) return cursor;
  }
  return nullptr;
}

Json read_worker_pages(const Request& request) {
  std::optional<Provenance> provenance;
  std::vector<Json> cursors{Json()};
  Json content = Json::array();
  Json pages = Json::array();
  std::vector<Json> warnings;
  std::size_t bytes = 0;
  // Rows under a name that we do not know are rows that we have missed.
  bool has_seen_rows = true;
  const auto ending = [&](const std::string& reason) {
    Json result = request.local({{"dispatchId", request["dispatchId"]},
                                 {"content", content},
                                 {"pages", pages},
                                 {"nextCursor", cursors.back()},
                                 {"stopReason", reason},
                                 {"integrity", provenance->integrity(reason == "end_of_pages" && has_seen_rows)}});
    if (!warnings.empty()) result["result"]["warnings"] = warnings;
    return result;
  };
  while (pages.size() < request["maxPages"]) {
    const Json page = read_page(request, cursors.back())["result"];
    const Json rows = rows_of(page, request["dispatchId"]);
    if (!provenance) provenance.emplace(page);
    provenance->add(page);
    has_seen_rows = has_seen_rows && rows.is_array();
    bytes += sdk::to_text(rows).size();
    if (bytes > kMaxRowBytes)
      throw Failure("output_limit", "the pages have over 1 MiB of rows; read them singly with orca_read_worker");
    append_new(warnings, at(page, "warnings"));

    const Json next = next_cursor_of(page);
    const bool is_last = next.is_null();
    const bool is_repeat = !is_last && std::ranges::count(cursors, next) > 0;
    for (const Json& row : rows) content.push_back(row);
    pages.push_back({{"items", rows.size()}, {"cursor", next}});
    cursors.push_back(next);

    // A transcript always has a cursor, for what may yet be added. An empty page says that there is no more now.
    const bool has_caught_up =
        !provenance->is_terminal() && rows.is_array() && rows.empty() && at(page, "transcript.limited") != true;
    if (is_last || has_caught_up) return ending("end_of_pages");
    if (is_repeat && rows.empty() && provenance->is_terminal()) return ending("stalled_cursor");
    if (is_repeat) throw Failure("cursor_loop", "Orca gave a cursor that it had given before");
  }
  return ending("page_budget");
}

}  // namespace

std::vector<Tool> transcript_tools() {
  const Argument source =
      choice("source", {"auto", "transcript", "terminal"}, "auto",
             "auto takes the agent's transcript if there is one, and else its terminal's last lines");
  return {
      {"read_worker",
       Kind::read_only,
       "Reads one page of a worker's output: the newest rows, or those after a cursor. One page never counts as "
       "complete.",
       {dispatch_id(), optional(text("cursor", 2048, "The cursor of the page before")),
        number("limit", {1, 50}, 20, "Rows on a page"), source},
       read_worker},
      {"read_worker_pages",
       Kind::read_only,
       "Reads a worker's newest rows and all that follow. It is the whole conversation only if integrity.complete is "
       "true.",
       {dispatch_id(), source, number("limit", {1, 50}, 50, "Rows on a page"),
        number("maxPages", {1, 10}, 5, "The most pages to read")},
       read_worker_pages},
  };
}

}  // namespace plugboard::orca
