// What a call gave: for a tool its text, pictures and data first, and the whole result on request.

import { jsonBlock, textBlock, withCopy } from "../../../pages/src/code.ts";
import { type Child, h } from "../../../pages/src/dom.ts";
import { asList, asObject, formatJson, isObject, type Json, parseIfJson } from "../../../pages/src/json.ts";
import { disclosure } from "../../../pages/src/widgets.ts";
import { contentBlock } from "../content_block.ts";
import type { Reply } from "./call.ts";

function valueBlock(value: Json, what: string): HTMLElement {
  if (typeof value === "string") return withCopy(textBlock(value), what, value);
  return withCopy(jsonBlock(value), what, formatJson(value));
}

// Many tools give JSON as their text, and often the same again as their data.
function wordsOf(text: string, data: Json | undefined): Child {
  const json = parseIfJson(text);
  if (!isObject(json) && !Array.isArray(json)) return text && valueBlock(text, "the text");
  return formatJson(json) !== formatJson(data) && valueBlock(json, "the text");
}

export function resultOf({ result, reading }: Reply): Child {
  const whole = () => withCopy(jsonBlock(result), "the result", formatJson(result));
  if (!reading) return whole();
  const otherBlocks = asList(asObject(result).content).filter((block) => asObject(block).type !== "text");
  const isEmpty = reading.text === "" && reading.data === undefined && otherBlocks.length === 0;
  return [
    wordsOf(reading.text, reading.data),
    otherBlocks.map(contentBlock),
    reading.data !== undefined && valueBlock(reading.data, "the data"),
    isEmpty && h("p", "muted", "The tool gave no text and no data."),
    disclosure("", "The whole result", whole),
  ];
}
