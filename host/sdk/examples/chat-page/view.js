// What the agent says is only ever set as text, never as HTML.

import { ApiError } from "./api.js";

/** @import { Block, Line, Problem, Update } from "./api.js" */

export const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} text */
export function showProblem(text) {
  byId("problem").textContent = text;
}

/** @param {() => Promise<unknown>} work */
export async function attempt(work) {
  try {
    await work();
  } catch (error) {
    const isOver =
      error instanceof ApiError && ["instance_not_found", "plugin_provider_unavailable"].includes(error.failure.code);
    const cause = error instanceof Error ? error.message : String(error);
    showProblem(isOver ? `The agent has ended, so begin a new chat. The host says: ${cause}` : cause);
  }
}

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
 * @param {{name: string, choose: () => Promise<unknown>}[]} choices
 * @param {string} [details]
 */
export function showQuestion(parent, title, choices, details) {
  const question = add(parent, "fieldset");
  add(question, "legend", title);
  if (details) add(question, "pre", details);
  for (const { name, choose } of choices) add(question, "button", name).onclick = () => attempt(choose);
}

/**
 * Offers the agent's ways to log in, if the problem has any.
 * @param {Problem} problem
 * @param {(methodId: string) => Promise<unknown>} logIn
 */
export function showLogins(problem, logIn) {
  const logins = byId("logins");
  const choices = (problem.details?.authMethods ?? []).map(({ id, name }) => ({
    name,
    choose: () => {
      logins.replaceChildren();
      return logIn(id);
    },
  }));
  logins.replaceChildren();
  if (choices.length > 0) showQuestion(logins, "The agent needs a login", choices);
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
    if (line.type === "error")
      add(this.element, "p", `The turn failed: ${line.error.explanation ?? line.error.message}`, "failure");
    if (line.type === "data" && line.data.type === "session_update") this.#showUpdate(line.data.update);
    if (line.type === "data" && line.data.type === "completed" && line.data.stopReason !== "end_turn")
      this.#note(`The turn ended: ${line.data.stopReason}`);
  }

  /** @param {Update} update */
  #showUpdate({ sessionUpdate, content, toolCallId, title, status }) {
    if (sessionUpdate === "agent_message_chunk") {
      this.#words ??= add(this.element, "p", "", "answer");
      this.#words.append(content?.text ?? `[${content?.type}]`);
    } else if (toolCallId) {
      const known = this.#toolCalls.get(toolCallId) ?? { row: this.#note(""), title: "A tool", status: "pending" };
      const call = { row: known.row, title: title ?? known.title, status: status ?? known.status };
      call.row.textContent =
        call.status === "pending" ? call.title : `${call.title} (${call.status.replace("_", " ")})`;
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
