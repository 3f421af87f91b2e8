// As much of Markdown as the manual's clauses use.

import { codeBlock } from "../../host/pages/src/code.ts";
import { type Child, h } from "../../host/pages/src/dom.ts";

const SPAN = /(`[^`]+`|\*\*[^*]+\*\*|\*[^*\s][^*]*\*|\[[^\]]+\]\([^)]+\))/;
const BLOCK = /^```[\s\S]*?^```$|(?:^.+\n?)+/gm;

function spanOf(source: string): Child {
  if (source.startsWith("`")) return h("code", {}, source.slice(1, -1));
  if (source.startsWith("**")) return h("strong", {}, inline(source.slice(2, -2)));
  if (source.startsWith("*")) return h("em", {}, inline(source.slice(1, -1)));
  // The page that a link leads to is not in the report.
  return inline(source.slice(1, source.indexOf("](")));
}

function inline(source: string): Child {
  // Every second piece is a span.
  return source.split(SPAN).map((piece, index) => (index % 2 ? spanOf(piece) : piece));
}

function tableOf(source: string): HTMLElement {
  const rowOf = (line: string, tag: "th" | "td") => {
    const cells = line.split(/(?<!\\)\|/).slice(1, -1);
    return h(
      "tr",
      {},
      cells.map((cell) => h(tag, {}, inline(cell.trim().replaceAll("\\|", "|")))),
    );
  };
  const [head = "", , ...body] = source.split("\n");
  const table = h(
    "table",
    {},
    rowOf(head, "th"),
    body.map((line) => rowOf(line, "td")),
  );
  return h("div", { className: "table", tabIndex: 0 }, table);
}

function listOf(source: string, tag: "ul" | "ol", bullet: RegExp): HTMLElement {
  const items = source.split(bullet).slice(1);
  return h(
    tag,
    {},
    items.map((item) => h("li", {}, inline(item))),
  );
}

function blockOf(source: string): HTMLElement {
  if (source.startsWith("```")) return codeBlock(source.split("\n").slice(1, -1).join("\n"));
  if (source.startsWith("    ")) return codeBlock(source.replace(/^ {4}/gm, ""));
  if (source.startsWith("|")) return tableOf(source);
  if (source.startsWith("- ")) return listOf(source, "ul", /^- /m);
  if (source.startsWith("1. ")) return listOf(source, "ol", /^\d+\. /m);
  if (source.startsWith("#")) return h("p", {}, h("strong", {}, inline(source.replace(/^#+ /, ""))));
  return h("p", {}, inline(source));
}

export function markdown(source: string): HTMLElement {
  const blocks = source.match(BLOCK) ?? [];
  return h(
    "div",
    "markdown stack",
    blocks.map((block) => blockOf(block.trimEnd())),
  );
}
