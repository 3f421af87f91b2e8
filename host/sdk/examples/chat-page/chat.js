// One session's conversation. The page keeps none of it: the host has the turns, and gives them again after a reload.

import { ApiError } from "./api.js";
import { attempt, byId, showLogins, showProblem, showQuestion, TurnView } from "./view.js";

/** @import { Api, Line, Permission, Turn } from "./api.js" */

export class Chat {
  /** @type {Set<string>} */
  #shownTurns = new Set();
  // Counts the requests for the list of permissions, since their replies may come out of order.
  #latestListRequest = 0;

  /**
   * @param {Api} api
   * @param {string} instanceId
   * @param {string} agentSessionId
   */
  constructor(api, instanceId, agentSessionId) {
    this.api = api;
    this.path = `/api/plugins/${instanceId}`;
    this.agentSessionId = agentSessionId;
    this.query = new URLSearchParams({ agentSessionId });
  }

  /**
   * @param {string} text
   * @param {() => void} onSent
   */
  async send(text, onSent) {
    try {
      await this.#post("prompt", { text, detach: true });
      onSent();
    } catch (error) {
      // Another tab has begun a turn, which is then shown here too.
      if (!(error instanceof ApiError && error.failure.code === "session_busy")) throw error;
    }
    await this.catchUp();
  }

  async cancel() {
    await this.#post("cancel", {});
  }

  // Shows the turns that are not on the page yet, and follows the last to its end.
  async catchUp() {
    /** @type {{turns: Turn[]}} */
    const { turns } = await this.api.request(`${this.path}/turns?${this.query}`);
    const newTurns = turns.filter(({ turnId }) => !this.#shownTurns.has(turnId));
    for (const { turnId } of newTurns) this.#shownTurns.add(turnId);
    for (const turn of newTurns) await this.#follow(turn);
  }

  /** @param {Turn} turn */
  async #follow({ turnId, prompt }) {
    const view = new TurnView(byId("turns"), prompt);
    byId("logins").replaceChildren();
    showWorking(true);
    try {
      await this.api.follow(`${this.path}/turns/${turnId}`, (line) => this.#receive(line, view), showConnection);
    } finally {
      showWorking(false);
    }
  }

  /**
   * @param {Line} line
   * @param {TurnView} view
   */
  #receive(line, view) {
    view.show(line);
    // Some agents ask for a login only at the first prompt.
    if (line.type === "error")
      showLogins(line.error, (methodId) => this.api.request(`${this.path}/authenticate`, { methodId }));
    // The stream cannot tell which permission requests still wait: one in it may have been answered long ago, and one
    // that waits may lie in a gap. So the host is asked.
    const mayAsk = line.type === "gap" || (line.type === "data" && line.data.type === "permission_request");
    if (mayAsk || byId("permissions").hasChildNodes()) attempt(() => this.#showPermissions());
  }

  async #showPermissions() {
    this.#latestListRequest += 1;
    const thisRequest = this.#latestListRequest;
    /** @type {{permissions: {permissionId: string, permission: Permission}[]}} */
    const { permissions } = await this.api.request(`${this.path}/permissions?${this.query}`);
    if (thisRequest !== this.#latestListRequest) return;
    byId("permissions").replaceChildren();
    for (const { permissionId, permission } of permissions) {
      const { title = "", rawInput, content, locations } = permission.toolCall;
      const choices = permission.options.map(({ optionId, name }) => ({
        name,
        choose: () => this.#answer(permissionId, optionId),
      }));
      const details = rawInput ?? content ?? locations;
      const detailsText = details && JSON.stringify(details, null, 2);
      showQuestion(byId("permissions"), `May it do this? ${title}`, choices, detailsText);
    }
  }

  /**
   * @param {string} permissionId
   * @param {string} optionId
   */
  async #answer(permissionId, optionId) {
    try {
      await this.#post("permission", { permissionId, outcome: { outcome: "selected", optionId } });
    } finally {
      await this.#showPermissions();
    }
  }

  /**
   * @param {string} route
   * @param {object} body
   * @returns {Promise<unknown>}
   */
  #post(route, body) {
    return this.api.request(`${this.path}/${route}`, { agentSessionId: this.agentSessionId, ...body });
  }
}

/** @param {boolean} isUp */
function showConnection(isUp) {
  showProblem(isUp ? "" : "The host does not answer. Trying again…");
}

/** @param {boolean} isWorking */
function showWorking(isWorking) {
  const send = /** @type {HTMLButtonElement} */ (byId("send"));
  send.hidden = isWorking;
  send.disabled = isWorking;
  byId("stop").hidden = !isWorking;
  byId("working").hidden = !isWorking;
}
