// An agent, as the REST API gives it.

import { asObject, asText, type Json, type JsonObject, parseJson } from "../../../pages/src/json.ts";
import { ApiError, get, post, readLines } from "../api.ts";

export interface Turn {
  turnId: string;
  agentSessionId: string;
  prompt?: Json[];
}

export interface WaitingPermission {
  permissionId: string;
  agentSessionId: string;
  permission: Json;
}

export class Agent {
  readonly instanceId: string;
  #path: string;

  constructor(instanceId: string) {
    this.instanceId = instanceId;
    this.#path = `api/plugins/${instanceId}`;
  }

  async newSession(cwd: string): Promise<string> {
    const message = { method: "session/new", params: { cwd, mcpServers: [] } };
    const { result } = await post<JsonObject>(`${this.#path}/forward`, { message });
    const { sessionId } = asObject(asObject(result).response);
    if (typeof sessionId === "string") return sessionId;
    throw new ApiError({
      code: "plugin_result_invalid",
      message: `its new session has no sessionId: ${asText(asObject(result).response)}`,
    });
  }

  async logIn(methodId: string): Promise<void> {
    await post(`${this.#path}/authenticate`, { methodId });
  }

  // The turn is detached, so that it outlives a reload of the page.
  async prompt(agentSessionId: string, text: string): Promise<Turn> {
    const { turnId } = await post<Turn>(`${this.#path}/prompt`, { agentSessionId, text, detach: true });
    return { turnId, agentSessionId, prompt: [{ type: "text", text }] };
  }

  async cancel(agentSessionId: string): Promise<void> {
    await post(`${this.#path}/cancel`, { agentSessionId });
  }

  async turns(): Promise<Turn[]> {
    return (await get<{ turns: Turn[] }>(`${this.#path}/turns`)).turns;
  }

  // From the turn's first line to its last.
  async follow({ turnId }: Turn, onLine: (line: JsonObject) => void): Promise<void> {
    await readLines(`${this.#path}/turns/${turnId}`, (lines) => {
      for (const line of lines) onLine(asObject(parseJson(line)));
    });
  }

  async permissions(): Promise<WaitingPermission[]> {
    return (await get<{ permissions: WaitingPermission[] }>(`${this.#path}/permissions`)).permissions;
  }

  async answer({ permissionId, agentSessionId }: WaitingPermission, optionId: Json | undefined): Promise<void> {
    await post(`${this.#path}/permission`, {
      permissionId,
      agentSessionId,
      outcome: { outcome: "selected", optionId },
    });
  }
}
