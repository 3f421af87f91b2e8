#pragma once

#include <set>
#include <string>

namespace plugboard::conformance {

// What a failure has shown. The code that has the evidence puts a sign in its Verdict, or in the `detail` of its
// Finding, and a rule's Cause names that sign. No user sees one.
using Signs = std::set<std::string>;

namespace signs {
// In the plugin's own text: see `signs_in`.
inline constexpr auto kDenoPermission = "deno-permission";
inline constexpr auto kDecodeError = "decode-error";
inline constexpr auto kCodePageError = "code-page-error";
inline constexpr auto kLengthHeader = "length-header";

// In its process.
inline constexpr auto kExitedWithZero = "exited-with-zero";
inline constexpr auto kToolThrew = "tool-threw";
inline constexpr auto kStillBusy = "still-busy";

// In its bytes.
inline constexpr auto kUnframedMessage = "unframed-message";
inline constexpr auto kCountsTypeByte = "counts-type-byte";
inline constexpr auto kCountsCharacters = "counts-characters";
inline constexpr auto kNotFinite = "not-finite";
inline constexpr auto kReadAsCodePage = "read-as-code-page";
inline constexpr auto kReadAsAscii = "read-as-ascii";
inline constexpr auto kWrittenInCodePage = "written-in-code-page";
inline constexpr auto kQuestionMarks = "question-marks";
inline constexpr auto kUtf16 = "utf-16";
inline constexpr auto kCarriageReturnAdded = "carriage-return-added";
inline constexpr auto kEndsAtControlZ = "ends-at-control-z";

// In an answer. The first two are set by Executa's Catalogue::find_faults.
inline constexpr auto kObject = "object";
inline constexpr auto kNested = "nested";
inline constexpr auto kAbsent = "absent";
inline constexpr auto kDateAsVersion = "date-as-version";
inline constexpr auto kError = "error";
inline constexpr auto kParseError = "parse-error";
inline constexpr auto kMethodNotFound = "method-not-found";
inline constexpr auto kNull = "null";
inline constexpr auto kDataUrl = "data-url";
inline constexpr auto kToolError = "tool-error";
inline constexpr auto kBareShape = "bare-shape";

// In the course of a conversation.
inline constexpr auto kRequestNotRead = "request-not-read";
inline constexpr auto kServesWithoutInitialize = "serves-without-initialize";
inline constexpr auto kRequestEndedCall = "request-ended-call";
inline constexpr auto kWaitsForNextMessage = "waits-for-next-message";
inline constexpr auto kInnerNotObject = "inner-not-object";
inline constexpr auto kAnsweredAfterTurn = "answered-after-turn";
inline constexpr auto kReplayedAfterAnswer = "replayed-after-answer";
inline constexpr auto kTextInBothSessions = "text-in-both-sessions";
inline constexpr auto kTextInOtherSession = "text-in-other-session";
inline constexpr auto kTextMovedOnOverlap = "text-moved-on-overlap";
inline constexpr auto kUnknownToken = "unknown-token";
inline constexpr auto kAfterResponse = "after-response";
inline constexpr auto kWorkGoesOn = "work-goes-on";
}  // namespace signs

}  // namespace plugboard::conformance
