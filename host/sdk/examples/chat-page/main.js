// Where the page starts: it opens a session with an agent, or goes back to the one that this tab had before a reload.
// chat.js holds the conversation, view.js draws it, and api.js speaks to the host.

import { Api, ApiError } from "./api.js";
import { Chat } from "./chat.js";
import { attempt, byId, showLogins, showProblem } from "./view.js";

/**
 * @typedef {{host: string, token: string, agent: string, folder: string}} Settings
 * @typedef {{instanceId: string, agentSessionId: string}} Session
 */

const setup = /** @type {HTMLFormElement} */ (byId("setup"));
const compose = /** @type {HTMLFormElement} */ (byId("compose"));
const message = /** @type {HTMLInputElement} */ (byId("message"));
const startButton = /** @type {HTMLButtonElement} */ (byId("start"));

/**
 * An instance of the agent, which is started if there is none.
 * @param {Api} api
 * @param {string} agent
 * @returns {Promise<{instanceId: string}>}
 */
async function instanceOf(api, agent) {
  try {
    return await api.request(`/api/plugins/${encodeURIComponent(agent)}/connect`, {});
  } catch (error) {
    const causes = ["instance_not_found", "plugin_provider_unavailable", "ambiguous_instance"];
    if (!(error instanceof ApiError && causes.includes(error.failure.code))) throw error;
    /** @type {{running: {instanceId: string, pluginId: string, status: string}[]}} */
    const { running } = await api.request("/api/plugins");
    const instance = running.find((each) => each.pluginId === agent && each.status === "running");
    if (instance) return instance;
    return api.request("/api/plugins", { id: agent });
  }
}

/**
 * @param {Settings} settings
 * @param {string} [methodId] The way to log in first.
 */
async function start(settings, methodId) {
  const api = new Api(settings.host, settings.token);
  sessionStorage.setItem("settings", JSON.stringify(settings));
  showProblem("");
  startButton.disabled = true;
  startButton.textContent = "Starting…";
  try {
    const { instanceId } = await instanceOf(api, settings.agent);
    if (methodId) await api.request(`/api/plugins/${instanceId}/authenticate`, { methodId });
    const request = { method: "session/new", params: { cwd: settings.folder, mcpServers: [] } };
    /** @type {{result: {response: {sessionId: string}}}} */
    const { result } = await api.request(`/api/plugins/${instanceId}/forward`, { message: request });
    openChat(settings, { instanceId, agentSessionId: result.response.sessionId });
  } catch (error) {
    if (error instanceof ApiError) showLogins(error.failure, (chosen) => start(settings, chosen));
    throw error;
  } finally {
    startButton.disabled = false;
    startButton.textContent = "Start";
  }
}

/**
 * @param {Settings} settings
 * @param {Session} session
 */
function openChat({ host, token, agent, folder }, session) {
  sessionStorage.setItem("session", JSON.stringify(session));
  const chat = new Chat(new Api(host, token), session.instanceId, session.agentSessionId);
  byId("title").textContent = `${agent} in ${folder}`;
  setup.hidden = true;
  compose.hidden = false;
  byId("leave").hidden = false;
  message.focus();

  compose.addEventListener("submit", (event) => {
    event.preventDefault();
    showProblem("");
    attempt(() => chat.send(message.value, () => compose.reset()));
  });
  byId("stop").addEventListener("click", () => attempt(() => chat.cancel()));
  byId("leave").addEventListener("click", async () => {
    sessionStorage.removeItem("session");
    // Nobody would come back to a turn that is still open.
    await attempt(() => chat.cancel());
    location.reload();
  });
  attempt(() => chat.catchUp());
}

setup.addEventListener("submit", (event) => {
  event.preventDefault();
  const settings = /** @type {Settings} */ (Object.fromEntries(new FormData(setup)));
  attempt(() => start(settings));
});

// After a reload, the form has what was last typed, and the chat goes on.
const savedSettings = JSON.parse(sessionStorage.getItem("settings") ?? "{}");
const savedSession = sessionStorage.getItem("session");
for (const input of Array.from(setup.querySelectorAll("input"))) input.value = savedSettings[input.name] ?? input.value;
byId("not-running").remove();
setup.hidden = false;
if (savedSession) openChat(savedSettings, JSON.parse(savedSession));
