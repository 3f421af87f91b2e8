// A row as one line of the list.

import { markedText } from "../code.ts";
import { type Child, h } from "../dom.ts";
import { isObject, type JsonObject, parseIfJson } from "../json.ts";
import { badge } from "../widgets.ts";
import { formatDuration } from "../wording.ts";
import type { Conversation } from "./conversation.ts";
import { isMessage, type Names, type Row, writerOf } from "./row.ts";

const PREVIEW_CHARACTERS = 300;
const CHARACTERS_BEFORE_MARK = 20;
const MAX_PARSED_CHARACTERS = 20_000;

// What sets a message apart: its params, result or error, with the bookkeeping of _meta last.
function contentOf(message: JsonObject): string {
  const content = message.params ?? message.error ?? message.result;
  if (!isObject(content)) return JSON.stringify(content) ?? "";
  const { _meta, ...rest } = content;
  return JSON.stringify({ ...rest, _meta });
}

function previewOf(row: Row): Child {
  if (row.fault?.mark !== undefined) return markedText(row.text, row.fault.mark, CHARACTERS_BEFORE_MARK);
  const message = isMessage(row) && row.text.length <= MAX_PARSED_CHARACTERS ? parseIfJson(row.text) : undefined;
  return (isObject(message) ? contentOf(message) : row.text).slice(0, PREVIEW_CHARACTERS);
}

function writerWithArrow(row: Row, names: Names): Child {
  const arrow = (text: string) => h("span", { ariaHidden: "true" }, text);
  return [row.from === "plugin" && arrow("← "), writerOf(row, names), row.from === "host" && arrow(" →")];
}

function subjectOf(row: Row, conversation: Conversation): Child {
  const isReply = row.kind === "response" || row.kind === "error";
  const seconds = isReply ? conversation.secondsOf(row) : undefined;
  return [
    row.fault && badge("fault", "bad"),
    row.kind === "error" && !row.fault && badge("error", "warn"),
    isReply && h("span", "muted", row.method ? "re:" : "reply"),
    row.method && h("span", "method", row.method),
    seconds !== undefined && h("span", "duration", formatDuration(seconds)),
  ];
}

export function lineOf(row: Row, conversation: Conversation, names: Names): HTMLElement {
  return h(
    "div",
    { className: `line ${row.kind} from-${row.from ?? "nobody"}${row.fault ? " faulty" : ""}`, role: "option" },
    h("span", "time", row.at.toFixed(3)),
    h("span", "writer", writerWithArrow(row, names)),
    (isMessage(row) || row.fault) && h("span", "subject", subjectOf(row, conversation)),
    h("span", "preview", previewOf(row)),
  );
}
