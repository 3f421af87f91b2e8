// A chat that outlives its page. The tab remembers only which session it is in: the host keeps the turns.

import { Api, ApiError } from "./api.js";
import { showQuestion, TurnView } from "./view.js";

/**
 * @import { Permission, Turn } from "./api.js"
 * @typedef {{host: string, token: string, agent: string, folder: string}} Settings
 * @typedef {{host: string, token: string, instanceId: string, agentSessionId: string}} Session
 */

const STORAGE_KEY = "plugboard-chat";
const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const setup = /** @type {HTMLFormElement} */ (byId("setup"));
const compose = /** @type {HTMLFormElement} */ (byId("compose"));
const questions = byId("questions");

/** @param {() => Promise<unknown>} work */
async function attempt(work) {
  try {
    await work();
  } catch (error) {
    byId("problem").textContent = error instanceof Error ? error.message : String(error);
  }
}

class Chat {
  #permissionLists = 0;

  /** @param {Session} session */
  constructor({ host, token, instanceId, agentSessionId }) {
    this.api = new Api(host, token);
    this.path = `/api/plugins/${instanceId}`;
    this.agentSessionId = agentSessionId;
    this.query = new URLSearchParams({ agentSessionId });
  }

  async open() {
    setup.hidden = true;
    byId("leave").hidden = false;
    byId("stop").onclick = () => attempt(() => this.#post("cancel", {}));
    compose.onsubmit = (event) => {
      event.preventDefault();
      attempt(() => this.#send(String(new FormData(compose).get("text"))));
    };
    /** @type {{turns: Turn[]}} */
    const { turns } = await this.api.request(`${this.path}/turns?${this.query}`);
    compose.hidden = false;
    for (const turn of turns) await this.#follow(turn);
  }

  /** @param {string} text */
  async #send(text) {
    /** @type {{turnId: string}} */
    const { turnId } = await this.#post("prompt", { text, detach: true });
    byId("problem").textContent = "";
    compose.reset();
    await this.#follow({ turnId, prompt: [{ type: "text", text }] });
  }

  /** @param {Turn} turn */
  async #follow({ turnId, prompt }) {
    const view = new TurnView(byId("turns"), prompt);
    showWorking(true);
    try {
      await this.api.follow(`${this.path}/turns/${turnId}`, (line) => {
        view.show(line);
        // A request in the stream may have been answered long ago, and one that waits may lie in a gap.
        const mayAsk = line.type === "gap" || (line.type === "data" && line.data.type === "permission_request");
        if (mayAsk || questions.hasChildNodes()) attempt(() => this.#showPermissions());
      });
    } finally {
      showWorking(false);
    }
  }

  async #showPermissions() {
    const list = ++this.#permissionLists;
    /** @type {{permissions: {permissionId: string, permission: Permission}[]}} */
    const { permissions } = await this.api.request(`${this.path}/permissions?${this.query}`);
    if (list !== this.#permissionLists) return;
    questions.replaceChildren();
    for (const { permissionId, permission } of permissions) {
      const choices = permission.options.map(({ optionId, name }) => ({
        name,
        choose: () => attempt(() => this.#answer(permissionId, optionId)),
      }));
      showQuestion(questions, `May it do this? ${permission.toolCall?.title ?? ""}`, choices);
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
   * @template Reply
   * @param {string} route
   * @param {object} body
   * @returns {Promise<Reply>}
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

/**
 * The agent's one instance, which is started if there is none.
 * @param {Api} api
 * @param {string} agent
 * @returns {Promise<{instanceId: string}>}
 */
async function instanceOf(api, agent) {
  try {
    return await api.request(`/api/plugins/${encodeURIComponent(agent)}/connect`, {});
  } catch (error) {
    const isMissing =
      error instanceof ApiError && ["instance_not_found", "plugin_provider_unavailable"].includes(error.failure.code);
    if (!isMissing) throw error;
    return api.request("/api/plugins", { id: agent });
  }
}

/**
 * @param {Settings} settings
 * @param {string} [methodId] The way to log in first.
 */
async function start(settings, methodId) {
  const { host, token, agent, folder } = settings;
  const api = new Api(host, token);
  byId("problem").textContent = "";
  questions.replaceChildren();
  const { instanceId } = await instanceOf(api, agent);
  try {
    if (methodId) await api.request(`/api/plugins/${instanceId}/authenticate`, { methodId });
    const message = { method: "session/new", params: { cwd: folder, mcpServers: [] } };
    /** @type {{result: {response: {sessionId: string}}}} */
    const { result } = await api.request(`/api/plugins/${instanceId}/forward`, { message });
    const session = { host, token, instanceId, agentSessionId: result.response.sessionId };
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(session));
    await new Chat(session).open();
  } catch (error) {
    const ways = error instanceof ApiError ? (error.failure.details?.authMethods ?? []) : [];
    const choices = ways.map(({ id, name }) => ({ name, choose: () => attempt(() => start(settings, id)) }));
    if (choices.length > 0) showQuestion(questions, "The agent needs a login", choices);
    throw error;
  }
}

setup.addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(() => start(/** @type {Settings} */ (Object.fromEntries(new FormData(setup)))));
});
byId("leave").onclick = () => {
  sessionStorage.removeItem(STORAGE_KEY);
  location.reload();
};

const saved = sessionStorage.getItem(STORAGE_KEY);
setup.hidden = saved !== null;
if (saved) attempt(() => new Chat(JSON.parse(saved)).open());
