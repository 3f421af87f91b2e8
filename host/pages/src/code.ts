// Blocks of a plugin's text: plain, as JSON, or with a mark at a fault.

import { type Child, h } from "./dom.ts";
import { formatJson } from "./json.ts";
import { copyButton } from "./widgets.ts";
import { countOf } from "./wording.ts";

const MAX_SHOWN_CHARACTERS = 200_000;
const MAX_COLOURED_CHARACTERS = 50_000;
const JSON_TOKEN = /("(?:[^"\\]|\\.)*":?|[-\w.+]+)/;

// It can be focused, so that a keyboard can scroll it.
export function codeBlock(...content: Child[]): HTMLElement {
  return h("pre", { className: "code", tabIndex: 0 }, content);
}

export function textBlock(text: string): HTMLElement {
  const hidden = text.length - MAX_SHOWN_CHARACTERS;
  return codeBlock(
    text.slice(0, MAX_SHOWN_CHARACTERS),
    hidden > 0 && h("span", "muted", `\n… and ${countOf(hidden, "more character")}`),
  );
}

function tokenClass(token: string): string {
  if (!token.startsWith('"')) return "json-literal";
  return token.endsWith(":") ? "json-key" : "json-string";
}

export function jsonBlock(value: unknown): HTMLElement {
  const text = formatJson(value);
  if (text.length > MAX_COLOURED_CHARACTERS) return textBlock(text);
  // Every second piece is a token.
  return codeBlock(
    text.split(JSON_TOKEN).map((piece, index) => (index % 2 ? h("span", tokenClass(piece), piece) : piece)),
  );
}

export function withCopy(block: HTMLElement, what: string, text: string): HTMLElement {
  return h("div", "with-copy", block, copyButton(what, text));
}

// `mark` counts the bytes of UTF-8 before the fault. With `lead`, only that many characters before it are shown.
export function markedText(text: string, mark: number | undefined, lead = text.length): Child {
  if (mark === undefined) return text;
  const before = new TextDecoder("utf-8", { ignoreBOM: true }).decode(new TextEncoder().encode(text).subarray(0, mark));
  const rest = text.slice(before.length);
  // A byte that cannot be shown has been written as an escape.
  const marked = /^(\\x[0-9a-f]{2}|\\[nr]|.)/su.exec(rest)?.[0] ?? "";
  return [
    before.length > lead ? `…${before.slice(-lead)}` : before,
    h("mark", {}, marked.replace("\ufeff", "\\ufeff") || "\u00a0"),
    rest.slice(marked.length),
  ];
}
