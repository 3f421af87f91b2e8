// One session's conversation. The page keeps none of it: the host has the turns, and gives them again after a reload.

import { ApiError } from "./api.js";
import { attempt, byId, showLogins, showProblem, showQuestion, TurnView } from "./view.js";

/** @import { Api, Line, Permission, Turn } from "./api.js" */

export class Chat {
  /** @type {Set<string>} */
  #shownTurns = new Set();
  #permissionLists = 0;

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
      const onConnection = (/** @type {boolean} */ isUp) =>
        showProblem(isUp ? "" : "The host does not answer. Trying again…");
      await this.api.follow(`${this.path}/turns/${turnId}`, (line) => this.#receive(line, view), onConnection);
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
    // A request in the stream may have been answered long ago, and one that waits may lie in a gap.
    const mayAsk = line.type === "gap" || (line.type === "data" && line.data.type === "permission_request");
    if (mayAsk || byId("permissions").hasChildNodes()) attempt(() => this.#showPermissions());
  }

  async #showPermissions() {
    const list = ++this.#permissionLists;
    /** @type {{permissions: {permissionId: string, permission: Permission}[]}} */
    const { permissions } = await this.api.request(`${this.path}/permissions?${this.query}`);
    if (list !== this.#permissionLists) return;
    byId("permissions").replaceChildren();
    for (const { permissionId, permission } of permissions) {
      const { title = "", ...facts } = permission.toolCall;
      const choices = permission.options.map(({ optionId, name }) => ({
        name,
        choose: () => this.#answer(permissionId, optionId),
      }));
      const details = facts.rawInput ?? facts.content ?? facts.locations;
      showQuestion(
        byId("permissions"),
        `May it do this? ${title}`,
        choices,
        details && JSON.stringify(details, null, 2),
      );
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

/** @param {boolean} isWorking */
function showWorking(isWorking) {
  Object.assign(byId("send"), { hidden: isWorking, disabled: isWorking });
  byId("stop").hidden = !isWorking;
}
