import { jsonBlock } from "../../../pages/src/code.ts";
import { fill, h } from "../../../pages/src/dom.ts";
import { asList, asObject, asText, type Json, type JsonObject } from "../../../pages/src/json.ts";
import { disclosure, notice } from "../../../pages/src/widgets.ts";
import { countOf } from "../../../pages/src/wording.ts";
import type { Failure } from "../api.ts";
import { contentBlock } from "../content_block.ts";
import { failureNotice } from "../problems.ts";
import { statusBadge, ToolCallView } from "./tool_call.ts";

// A browser lays out a whole paragraph again for each piece that joins it.
const PARAGRAPH_CHARACTERS = 20_000;

// A prompt, and all that the agent does about it.
export class TurnView {
  readonly element: HTMLElement;
  failure?: Failure;
  #paragraph?: { className: string; text: Text };
  #toolCalls = new Map<string, ToolCallView>();
  #plan?: HTMLElement;
  #others?: { updates: JsonObject[]; summary: HTMLElement; element: HTMLDetailsElement };

  constructor(prompt: Json[] | undefined) {
    const text = prompt?.map((block) => asText(asObject(block).text)).join("\n") ?? "(a long prompt)";
    this.element = h("article", "turn", h("p", "prompt", text));
  }

  // A line of the turn's stream.
  show({ type, data, error, dropped }: JsonObject): void {
    const event = asObject(data);
    if (type === "gap") this.note(`${countOf(Number(dropped), "event is", "events are")} no longer kept.`);
    if (type === "error") this.#showFailure(asObject(error));
    if (event.type === "session_update") this.#showUpdate(asObject(event.update));
    if (event.type === "completed") this.#showEnd(asText(event.stopReason));
  }

  note(text: string): void {
    this.#add(notice("plain", text));
  }

  #add(element: HTMLElement): HTMLElement {
    this.#paragraph = undefined;
    return this.element.appendChild(element);
  }

  #showEnd(stopReason: string): void {
    if (stopReason === "cancelled") this.note("The turn was cancelled.");
    else if (stopReason !== "end_turn")
      this.#add(notice("warn", "The turn ended with ", h("code", {}, stopReason), "."));
    else if (this.element.children.length === 1) this.note("The agent ended its turn without a word.");
  }

  #showFailure({ reason, explanation, message, rpc, details }: JsonObject): void {
    this.failure = { code: asText(reason), message: asText(explanation ?? message), rpc, details: asObject(details) };
    this.#add(failureNotice(this.failure));
  }

  #showUpdate(update: JsonObject): void {
    const kind = update.sessionUpdate;
    if (kind === "agent_message_chunk") this.#showContent("words", update.content);
    else if (kind === "agent_thought_chunk") this.#showContent("thought", update.content);
    else if (kind === "tool_call" || kind === "tool_call_update") this.#showToolCall(update);
    else if (kind === "plan") this.#showPlan(asList(update.entries).map(asObject));
    else this.#showOther(update);
  }

  #showContent(className: string, content: Json | undefined): void {
    const { type, text } = asObject(content);
    if (type !== "text") {
      this.#add(h("div", {}, contentBlock(content)));
      return;
    }
    if (this.#paragraph?.className !== className || this.#paragraph.text.length > PARAGRAPH_CHARACTERS) {
      const node = new Text();
      this.#add(h("p", className, node));
      this.#paragraph = { className, text: node };
    }
    this.#paragraph.text.appendData(asText(text));
  }

  #showToolCall(update: JsonObject): void {
    const id = asText(update.toolCallId);
    const view = this.#toolCalls.get(id) ?? new ToolCallView();
    if (!this.#toolCalls.has(id)) this.#add(view.element);
    this.#toolCalls.set(id, view);
    view.update(update);
  }

  #showPlan(entries: JsonObject[]): void {
    this.#plan ??= this.#add(h("ol", { className: "plan card", ariaLabel: "Plan" }));
    fill(
      this.#plan,
      entries.map(({ content, status }) => h("li", {}, h("span", {}, asText(content)), statusBadge(status))),
    );
  }

  // All of a turn's share one line, since some agents send one after every word.
  #showOther(update: JsonObject): void {
    if (!this.#others) {
      const updates: JsonObject[] = [];
      const summary = h("span", "muted");
      this.#others = { updates, summary, element: disclosure("other-updates", summary, () => jsonBlock(updates)) };
      this.element.append(this.#others.element);
    }
    const count = this.#others.updates.push(update);
    this.#others.summary.textContent = `${countOf(count, "other update")}, such as ${asText(update.sessionUpdate)}`;
  }
}
