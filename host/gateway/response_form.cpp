#include "plugboard/gateway/response_form.hpp"

#include "plugboard/gateway/context.hpp"
#include "plugboard/gateway/shapes.hpp"

namespace plugboard::gateway {
namespace {

bool is_cacheable(std::string_view method) {
  return method == mcp::kDiscover || method == mcp::kReadResource || method.ends_with("/list");
}

}  // namespace

std::string response_with(const ResponseForm& form, const wire::JsonMembers& result) {
  const auto [type, lifetime, scope, own_meta] = result.pick("resultType", "ttlMs", "cacheScope", "_meta");
  wire::ObjectWriter whole = members_but(result, {"resultType", "ttlMs", "cacheScope", "_meta"});
  wire::ObjectWriter meta = members_but(own_meta, {mcp::meta::kServerInfo});
  if (form.revision == mcp::revisions::kModern) {
    const bool is_complete = !type.equals("input_required");
    meta.verbatim(mcp::meta::kServerInfo, mcp::own_info());
    whole.string("resultType", is_complete ? "complete" : "input_required");
    if (is_complete && is_cacheable(form.method))
      whole.json("ttlMs", lifetime.raw_or("0")).json("cacheScope", scope.raw_or(R"("private")"));
  }
  if (const std::string json = meta.finish(); json != "{}") whole.verbatim("_meta", json);
  std::string response = wire::encode_result(form.id, whole.finish());
  wire::make_compact(response);
  return response;
}

}  // namespace plugboard::gateway
