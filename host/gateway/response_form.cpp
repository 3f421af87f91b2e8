#include "plugboard/gateway/response_form.hpp"

#include <algorithm>

#include "plugboard/gateway/context.hpp"
#include "plugboard/gateway/shapes.hpp"

namespace plugboard::gateway {
namespace {

bool is_cacheable(std::string_view method) {
  return method == mcp::kDiscover || method == mcp::kReadResource || method.ends_with("/list");
}

// Empty if it is right as it is.
std::string result_for_era(const ResponseForm& form, const wire::JsonMembers& result) {
  const bool is_modern = form.revision == mcp::revisions::kModern;
  const auto of_one_era = result.pick("resultType", "ttlMs", "cacheScope", "_meta");
  if (!is_modern && result.whole().is_object() && std::ranges::none_of(of_one_era, &wire::JsonView::present)) return "";
  const auto [type, lifetime, scope, own_meta] = of_one_era;
  wire::ObjectWriter whole = members_but(result, {"resultType", "ttlMs", "cacheScope", "_meta"});
  wire::ObjectWriter meta = members_but(own_meta, {mcp::meta::kServerInfo});
  if (is_modern) {
    const bool is_complete = !type.equals("input_required");
    meta.verbatim(mcp::meta::kServerInfo, mcp::own_info());
    whole.string("resultType", is_complete ? "complete" : "input_required");
    if (is_complete && is_cacheable(form.method))
      whole.json("ttlMs", lifetime.raw_or("0")).json("cacheScope", scope.raw_or(R"("private")"));
  }
  if (const std::string json = meta.finish(); json != "{}") whole.verbatim("_meta", json);
  return whole.finish();
}

}  // namespace

std::string response_with(const ResponseForm& form, const wire::JsonMembers& result) {
  const std::string changed = result_for_era(form, result);
  std::string response = wire::encode_result(form.id, changed.empty() ? result.whole().raw() : changed);
  wire::make_compact(response);
  return response;
}

}  // namespace plugboard::gateway
