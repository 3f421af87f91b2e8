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
  const std::initializer_list<std::string_view> of_one_era{"resultType", "ttlMs", "cacheScope", "_meta"};
  const auto is_in_result = [&result](std::string_view name) { return result[name].present(); };
  if (!is_modern && result.whole().is_object() && std::ranges::none_of(of_one_era, is_in_result)) return "";
  wire::ObjectWriter whole = members_but(result, of_one_era);
  wire::ObjectWriter meta = members_but(result["_meta"], {mcp::meta::kServerInfo});
  if (is_modern) {
    const bool is_complete = !result["resultType"].equals("input_required");
    meta.verbatim(mcp::meta::kServerInfo, mcp::own_info());
    whole.verbatim("resultType", is_complete ? R"("complete")" : R"("input_required")");
    if (is_complete && is_cacheable(form.method)) {
      whole.json("ttlMs", result["ttlMs"].raw_or("0"));
      whole.json("cacheScope", result["cacheScope"].raw_or(R"("private")"));
    }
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
