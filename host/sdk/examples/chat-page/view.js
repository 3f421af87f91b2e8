// Draws the page. What the agent says is only ever set as text, never as HTML.

import { ApiError } from "./api.js";

/** @import { Block, Line, Problem, TurnEvent, Update } from "./api.js" */

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} text */
export function showProblem(text) {
  byId("problem").textContent = text;
}

/**
 * Runs `work`, and shows on the page why it failed, if it does.
 * @param {() => Promise<unknown>} work
 */
export async function attempt(work) {
  try {
    await work();
  } catch (error) {
    const agentHasEnded =
      error instanceof ApiError && ["instance_not_found", "plugin_provider_unavailable"].includes(error.failure.code);
    const cause = error instanceof Error ? error.message : String(error);
    showProblem(agentHasEnded ? `The agent has ended, so begin a new chat. The host says: ${cause}` : cause);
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
  const element = document.createElement(tag);
  element.textContent = text;
  element.className = className;
  parent.appendChild(element);
  return element;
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
  for (const { name, choose } of choices) {
    const button = add(question, "button", name);
    button.onclick = () => attempt(choose);
  }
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

// One prompt, and all that the agent does in answer to it.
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
    const texts = prompt?.map((block) => block.text ?? `[${block.type}]`) ?? ["(a long prompt)"];
    add(this.element, "p", texts.join("\n"), "prompt");
  }

  /** @param {Line} line */
  show(line) {
    if (line.type === "gap") {
      this.#note(`(${line.dropped} events are no longer kept)`);
    } else if (line.type === "error") {
      add(this.element, "p", `The turn failed: ${line.error.explanation ?? line.error.message}`, "failure");
    } else if (line.type === "data") {
      this.#showEvent(line.data);
    }
  }

  /** @param {TurnEvent} event */
  #showEvent(event) {
    if (event.type === "session_update") {
      this.#showUpdate(event.update);
    } else if (event.type === "completed" && event.stopReason !== "end_turn") {
      this.#note(`The turn ended: ${event.stopReason}`);
    }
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
