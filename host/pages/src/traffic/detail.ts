// The row that is selected, in full.

import { codeBlock, jsonBlock, markedText } from "../code.ts";
import { type Child, fill, h } from "../dom.ts";
import { parseIfJson } from "../json.ts";
import { button, copyButton, notice } from "../widgets.ts";
import { capitalised, formatCount, formatDuration } from "../wording.ts";
import type { Conversation } from "./conversation.ts";
import { isMessage, type Names, type Row, writerOf } from "./row.ts";

export interface DetailActions {
  goTo(row: Row): void;
  close(): void;
}

function titleOf(row: Row, names: Names): string {
  if (row.kind === "note") return "A note from Plugboard";
  if (row.from === "stderr") return "A line of stderr";
  const kinds = {
    request: "Request",
    response: "Reply",
    error: "Error reply",
    notification: "Notification",
    text: "Output",
    end: "End",
  };
  return `${kinds[row.kind]} ${row.kind === "end" ? "of" : "from"} the ${writerOf(row, names)}`;
}

function remarksOn(row: Row, conversation: Conversation): string {
  const seconds = conversation.secondsOf(row);
  const remarks = [`at ${row.at.toFixed(3)} s`];
  if (seconds !== undefined) remarks.push(`answered in ${formatDuration(seconds)}`);
  else if (row.kind === "request") remarks.push("no reply");
  if (row.writes) remarks.push(row.writes);
  if (row.cut) {
    const [start, end, size] = [row.cut.start, row.cut.end, row.cut.size].map(formatCount);
    remarks.push(`only bytes ${start} to ${end} of ${size}`);
  }
  return remarks.join(" · ");
}

function faultOf({ fault }: Row): Child {
  if (!fault) return undefined;
  const place = fault.byte === undefined ? "Fault: " : `Fault at byte ${formatCount(fault.byte)}: `;
  return notice("bad", h("strong", {}, place), fault.message);
}

function asSent(row: Row): HTMLElement {
  const block = codeBlock(markedText(row.kind === "note" ? capitalised(row.text) : row.text, row.fault?.mark));
  const mark = block.querySelector("mark");
  // Only now is it known where the mark lies, and a report may stay hidden for a while.
  if (mark) new ResizeObserver(() => block.scrollTo(0, mark.offsetTop - block.clientHeight / 2)).observe(block);
  return block;
}

export function detailOf(row: Row, conversation: Conversation, names: Names, actions: DetailActions): Child {
  // Formatting would lose the place of a mark.
  const json = isMessage(row) && row.fault?.mark === undefined ? parseIfJson(row.text) : undefined;
  const body = h("div", "body", json === undefined ? asSent(row) : jsonBlock(json));
  const rawSwitch = h("button", { type: "button", className: "small", ariaPressed: "false" }, "As sent");
  rawSwitch.onclick = () => {
    const isRaw = rawSwitch.ariaPressed === "false";
    rawSwitch.ariaPressed = String(isRaw);
    fill(body, isRaw ? asSent(row) : jsonBlock(json));
  };
  const partner = conversation.partnerOf(row);
  return [
    h("div", "title", h("strong", {}, titleOf(row, names)), row.method && h("code", {}, row.method)),
    h("p", "muted", remarksOn(row, conversation)),
    h(
      "div",
      "actions",
      partner && button(row.kind === "request" ? "Its reply" : "Its request", () => actions.goTo(partner), "small"),
      json !== undefined && rawSwitch,
      copyButton("this entry", row.text),
      button("Close", actions.close, "small"),
    ),
    faultOf(row),
    body,
  ];
}
