#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "plugboard/conformance/rules/common/shapes.hpp"
#include "plugboard/conformance/subject.hpp"
#include "plugboard/dialects/mcp/protocol.hpp"

namespace plugboard::conformance::mcp {

namespace spec = dialects::mcp;

inline constexpr Revisions kLegacy{.until = spec::revisions::kLastLegacy};
inline constexpr Revisions kModern{.since = spec::revisions::kModern};

inline bool is_modern(std::string_view revision) { return revision == spec::revisions::kModern; }

inline bool is_tool_error(const Message& reply) { return reply.result["isError"].is_true(); }
// An empty result may still have a "_meta".
bool has_empty_result(const Message& reply);

// The ids of the rules that watch.
namespace findings {
inline constexpr std::string_view kUnknownRevision = "initialize/known-revision";
inline constexpr std::string_view kShape = "messages/shape";
inline constexpr std::string_view kBase64 = "content/base64";
inline constexpr std::string_view kLaterContent = "content/of-this-revision";
inline constexpr std::string_view kResultType = "result/type";
inline constexpr std::string_view kCacheFields = "result/cache-fields";
inline constexpr std::string_view kServerInfo = "result/server-info";
inline constexpr std::string_view kRetiredCode = "errors/no-retired-code";
inline constexpr std::string_view kExtrasDeclared = "capabilities/extras-declared";
inline constexpr std::string_view kProgress = "progress/valid";
inline constexpr std::string_view kUnaskedLog = "logging/only-when-asked";
inline constexpr std::string_view kUnaskedChange = "subscriptions/only-what-was-asked";
inline constexpr std::string_view kRequestIdReused = "questions/fresh-id";
inline constexpr std::string_view kEarlyRequest = "questions/not-before-initialized";
inline constexpr std::string_view kModernRequest = "questions/no-requests";
inline constexpr std::string_view kUndeclaredQuestion = "questions/only-declared";
inline constexpr std::string_view kInputRequired = "questions/input-required";
inline constexpr std::string_view kSchemaNotObject = "tools/schema/object";
inline constexpr std::string_view kSchemaInvalid = "tools/schema/valid";
inline constexpr std::string_view kSchemaUnusable = "tools/schema/self-contained";
inline constexpr std::string_view kToolName = "tools/name/valid";
inline constexpr std::string_view kToolNameTwice = "tools/name/unique";
inline constexpr std::string_view kUndescribed = "tools/described";
inline constexpr std::string_view kOutputSchema = "tools/output/conforms";
inline constexpr std::string_view kOutputAsText = "tools/output/also-text";
inline constexpr std::string_view kFailureAsError = "tools/call/failure-as-result";
inline constexpr std::string_view kLongCompletion = "completion/at-most-100";
}  // namespace findings

// Each reads well in "no ... came up".
namespace occasions {
inline constexpr std::string_view kTools = "declaration of tools";
inline constexpr std::string_view kResources = "declaration of resources";
inline constexpr std::string_view kPrompts = "declaration of prompts";
inline constexpr std::string_view kLogging = "declaration of logging";
inline constexpr std::string_view kBinary = "binary content";
inline constexpr std::string_view kProgress = "progress notification";
inline constexpr std::string_view kChange = "notification of a change";
inline constexpr std::string_view kRequest = "request of the server's";
inline constexpr std::string_view kQuestion = "question of the server's";
inline constexpr std::string_view kInputRequired = "input_required result";
inline constexpr std::string_view kTypedResult = "result of a tool with an outputSchema";
inline constexpr std::string_view kStructuredResult = "structuredContent";
}  // namespace occasions

// One message under audit, and the revision that it is in.
struct Audited {
  Subject& subject;
  const Message& message;
  std::string_view revision;

  [[nodiscard]] bool is_modern() const { return mcp::is_modern(revision); }
  // Records the finding, if its rule holds in the revision. `sign` is one of `signs`.
  void observe(std::string_view code, std::string problem, wire::JsonView part, std::string sign = {}) const;
  // `shape` is a method, a space, and "params" or "result". `code` is the finding for a mismatch.
  void check_shape(const std::string& shape, wire::JsonView value, std::string_view code = findings::kShape) const;
};

// `the tool "a"`, or `the tools "a", "b", "c" and 4 more`.
std::string name_tools(const std::vector<std::string>& names);

}  // namespace plugboard::conformance::mcp
