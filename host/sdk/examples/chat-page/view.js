// What the agent says is only ever set as text, never as HTML.

/** @import { Block, Line, Update } from "./api.js" */

/**
 * @param {Element} parent
 * @param {string} tag
 * @param {string} [text]
 * @param {string} [className]
 * @returns {HTMLElement}
 */
function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

/**
 * @param {Element} parent
 * @param {string} title
 * @param {{name: string, choose: () => void}[]} choices
 */
export function showQuestion(parent, title, choices) {
  const question = add(parent, "fieldset");
  add(question, "legend", title);
  for (const { name, choose } of choices) add(question, "button", name).onclick = choose;
  question.scrollIntoView({ block: "nearest" });
}

export class TurnView {
  /** @type {HTMLElement | undefined} The paragraph that the agent's words go to. */
  #words;
  /** @type {Map<string, {row: HTMLElement, title: string, status: string}>} */
  #toolCalls = new Map();

  /**
   * @param {Element} parent
   * @param {Block[] | undefined} prompt
   */
  constructor(parent, prompt) {
    this.element = add(parent, "article");
    add(
      this.element,
      "p",
      prompt?.map((block) => block.text ?? `[${block.type}]`).join("\n") ?? "(a long prompt)",
      "prompt",
    );
  }

  /** @param {Line} line */
  show(line) {
    if (line.type === "gap") this.#note(`(${line.dropped} events are no longer kept)`);
    if (line.type === "error") this.#note(`The turn failed: ${line.error.explanation ?? line.error.message}`);
    if (line.type === "data" && line.data.type === "session_update") this.#showUpdate(line.data.update);
    if (line.type === "data" && line.data.type === "completed" && line.data.stopReason !== "end_turn")
      this.#note(`The turn ended: ${line.data.stopReason}`);
    this.element.scrollIntoView({ block: "end" });
  }

  /** @param {Update} update */
  #showUpdate({ sessionUpdate, content, toolCallId, title, status }) {
    if (sessionUpdate === "agent_message_chunk") {
      this.#words ??= add(this.element, "p", "", "answer");
      this.#words.append(content?.text ?? `[${content?.type}]`);
    } else if (toolCallId) {
      const known = this.#toolCalls.get(toolCallId) ?? { row: this.#note(""), title: "A tool", status: "pending" };
      const call = { row: known.row, title: title ?? known.title, status: status ?? known.status };
      call.row.textContent = `${call.title} (${call.status.replace("_", " ")})`;
      this.#toolCalls.set(toolCallId, call);
    }
  }

  /**
   * @param {string} text
   * @returns {HTMLElement}
   */
  #note(text) {
    this.#words = undefined;
    return add(this.element, "p", text, "note");
  }
}
