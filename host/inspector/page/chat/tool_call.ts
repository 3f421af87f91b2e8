import { jsonBlock, textBlock } from "../../../pages/src/code.ts";
import { type Child, fill, h } from "../../../pages/src/dom.ts";
import { asList, asObject, asText, type Json, type JsonObject } from "../../../pages/src/json.ts";
import { badge, facts, type Tone } from "../../../pages/src/widgets.ts";
import { contentBlock } from "../content_block.ts";

const TONES = new Map<string, Tone>([
  ["in_progress", "info"],
  ["completed", "good"],
  ["failed", "bad"],
]);

// Of a tool call, or of a step of a plan.
export function statusBadge(status: Json | undefined): HTMLElement {
  const word = asText(status) || "pending";
  return badge(word.replace("_", " "), TONES.get(word));
}

function contentOf(content: Json): Child {
  const item = asObject(content);
  if (item.type !== "diff") return contentBlock(item.type === "content" ? item.content : content);
  return facts(
    ["File", h("code", {}, asText(item.path))],
    ["Before", typeof item.oldText === "string" && textBlock(item.oldText)],
    ["After", textBlock(asText(item.newText))],
  );
}

export function toolCallDetails({ locations, rawInput, rawOutput, content }: JsonObject): Child {
  const paths = asList(locations).map((location) => asText(asObject(location).path));
  const known = facts(
    ["Where", paths.length > 0 && h("code", {}, paths.join(", "))],
    ["Input", rawInput !== undefined && jsonBlock(rawInput)],
    ["Output", rawOutput !== undefined && jsonBlock(rawOutput)],
  );
  return [known.hasChildNodes() && known, asList(content).map(contentOf)];
}

// A tool call of the agent's, which later updates add to.
export class ToolCallView {
  readonly element: HTMLDetailsElement;
  #call: JsonObject = {};
  #summary = h("summary");
  #details = h("div", "content stack");

  constructor() {
    this.element = h("details", "tool-call card", this.#summary, this.#details);
    this.element.ontoggle = () => this.#showDetails();
  }

  update(changes: JsonObject): void {
    const given = Object.entries(changes).filter(([, value]) => value !== null);
    this.#call = { ...this.#call, ...Object.fromEntries(given) };
    const { title, kind, status } = this.#call;
    fill(
      this.#summary,
      h("span", "muted", asText(kind) || "tool"),
      h("span", "name", asText(title)),
      statusBadge(status),
    );
    this.#showDetails();
  }

  #showDetails(): void {
    if (!this.element.open) return;
    fill(this.#details, toolCallDetails(this.#call));
    if (!this.#details.hasChildNodes()) fill(this.#details, h("p", "muted", "The agent says no more about it."));
  }
}
