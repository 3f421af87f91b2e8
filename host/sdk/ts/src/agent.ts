// An agent plugin: a tunnel between the host and an ACP agent, which does not read what it carries.
import { existsSync, readFileSync } from "node:fs";
import { AgentPeer } from "./agent-peer.ts";
import { members, object } from "./json-text.ts";
import { Lifecycle } from "./lifecycle.ts";
import { errorText, type HostLink, INVALID_PARAMS, type Request, VERSION } from "./link.ts";
import { definedPlugin, RpcError } from "./plugin.ts";
import { log } from "./stdio.ts";

export { AgentPeer };

const CANCELLED = '{"outcome":"cancelled"}';
const MAX_OPEN_PERMISSIONS = 256;

interface Turn {
  emit(event: Record<string, string | undefined>): Promise<void>;
  abort(why: unknown): void;
  permissions: Map<string, (outcome: string) => void>;
  isCancelled: boolean;
}

function textOf(json: string | undefined): string {
  return json?.startsWith('"') ? (JSON.parse(json) as string) : "";
}

class Tunnel {
  private readonly turns = new Map<string, Turn>();
  private readonly connected: Promise<string>;
  private permissionsAsked = 0;

  constructor(
    private readonly host: HostLink,
    private readonly agent: AgentPeer,
  ) {
    agent.onNotification = (method, params) => this.passOn(method, params);
    agent.onDamaged = (why) => {
      for (const turn of this.turns.values()) turn.abort(why);
    };
    const refuse = agent.onRequest;
    agent.onRequest = async (method, params) =>
      method === "session/request_permission" ? object({ outcome: await this.ask(params) }) : refuse(method);
    this.connected = this.initialize();
    this.connected.catch((error) => log("error", error.message));
  }

  async connect(): Promise<string> {
    const result = await this.connected;
    this.agent.checkAlive();
    return result;
  }

  async forward(request: Request): Promise<string> {
    const texts = request.paramTexts();
    const message = members(texts.get("message"));
    const [method, params] = [textOf(message.get("method")), message.get("params")];
    if (!method) throw new RpcError(INVALID_PARAMS, '"message.method" must be a string');
    const agentSessionId = texts.get("agentSessionId") ?? '""';
    const session = textOf(members(params).get("sessionId") ?? agentSessionId);
    const ask = (): Promise<string> => this.connected.then(() => this.agent.request(method, params));
    let response: Promise<string>;
    if (method === "session/cancel") response = this.cancel(session).then(() => "null");
    else if (method !== "session/prompt" && method !== "session/load") response = ask();
    else
      response = this.runTurn(session, ask, (event) =>
        this.host.notify(
          "acp/event",
          object({ agentSessionId, requestId: JSON.stringify(request.id), event: object(event) }),
        ),
      );
    return object({ agentSessionId, response: await response });
  }

  // The turn stays open: the agent may still send updates, and only its answer ends the turn.
  async cancel(session: string): Promise<string> {
    await this.connected;
    this.agent.notify("session/cancel", JSON.stringify({ sessionId: session }));
    const turn = this.turns.get(session);
    if (turn) withdrawPermissions(turn);
    return '{"cancelled":true}';
  }

  async answerPermission(request: Request): Promise<string> {
    const texts = request.paramTexts();
    const permissions = this.turns.get(textOf(texts.get("agentSessionId")))?.permissions;
    const [id, outcome] = [textOf(texts.get("permissionId")), texts.get("outcome")];
    const answer = permissions?.get(id);
    if (!answer || !outcome?.startsWith("{"))
      throw new RpcError(INVALID_PARAMS, "no such permission request is open, or there is no outcome");
    permissions?.delete(id);
    answer(outcome);
    return "{}";
  }

  private async initialize(): Promise<string> {
    const offer = {
      protocolVersion: 1,
      clientCapabilities: {},
      clientInfo: { name: "plugboard-plugin-sdk", version: VERSION },
    };
    const result = members(await this.agent.request("initialize", JSON.stringify(offer)));
    if (result.get("protocolVersion") !== "1")
      throw new Error(`the agent speaks ACP version ${result.get("protocolVersion")}, not 1`);
    return object({
      status: '"connected"',
      agentInfo: result.get("agentInfo") ?? "null",
      agentCapabilities: result.get("agentCapabilities") ?? "null",
      authMethods: result.get("authMethods"),
    });
  }

  private async runTurn(session: string, ask: () => Promise<string>, emit: Turn["emit"]): Promise<string> {
    // Updates name only their session, so two turns of one session could not be told apart.
    if (this.turns.has(session)) throw new RpcError(INVALID_PARAMS, "the session has a turn open already");
    const turn: Turn = { emit, abort: () => {}, permissions: new Map(), isCancelled: false };
    this.turns.set(session, turn);
    try {
      const result = await new Promise<string>((resolve, reject) => {
        turn.abort = (why) => {
          this.cancel(session).catch(() => {});
          this.turns.delete(session);
          reject(why);
        };
        ask().then(resolve, reject);
      });
      emit({
        type: '"completed"',
        stopReason: JSON.stringify(textOf(members(result).get("stopReason")) || "end_turn"),
      });
      return result;
    } catch (error) {
      emit({ type: '"error"', ...Object.fromEntries(members(errorText(error))) });
      throw error;
    } finally {
      if (this.turns.get(session) === turn) this.turns.delete(session);
      withdrawPermissions(turn);
    }
  }

  private async passOn(method: string, params?: string): Promise<void> {
    const texts = members(params);
    const turn = method === "session/update" ? this.turns.get(textOf(texts.get("sessionId"))) : undefined;
    try {
      if (!turn) return await this.host.notify("acp/notification", object({ method: JSON.stringify(method), params }));
      if (!texts.get("update")?.startsWith("{")) throw new Error('a session/update has no "update" object');
      await turn.emit({ type: '"session_update"', update: texts.get("update") });
    } catch (error) {
      // A turn that has lost an update must not pass for a whole one.
      log("error", `a notification of the agent's cannot pass the tunnel: ${error}`);
      turn?.abort(error);
    }
  }

  private ask(params?: string): Promise<string> | string {
    const turn = this.turns.get(textOf(members(params).get("sessionId")));
    if (!turn || turn.isCancelled || turn.permissions.size >= MAX_OPEN_PERMISSIONS) return CANCELLED;
    // Agents reuse their ids, and a stale answer must never approve a new request.
    const id = `permission-${++this.permissionsAsked}`;
    turn.emit({ type: '"permission_request"', permissionId: JSON.stringify(id), permission: params });
    return new Promise((answer) => turn.permissions.set(id, answer));
  }
}

function withdrawPermissions(turn: Turn): void {
  turn.isCancelled = true;
  for (const answer of turn.permissions.values()) answer(CANCELLED);
  turn.permissions.clear();
}

// Starts the agent at once, serves the host, and ends the process when the host is done.
export function runAgentBootstrap(): Promise<void> {
  const manifest = existsSync("package.json")
    ? JSON.parse(new TextDecoder().decode(readFileSync("package.json"))).ora?.agent
    : undefined;
  const { agentPath = manifest?.cli ?? "opencode", agentArgs = manifest?.args ?? ["acp"] } = definedPlugin();
  const plugin = new Lifecycle();
  const agent = new AgentPeer(agentPath, agentArgs);
  const tunnel = new Tunnel(plugin.host, agent);
  plugin.subscriptions.push({ dispose: () => agent.stop() });
  plugin.methods.set("acp/connect", () => tunnel.connect());
  plugin.methods.set("acp/forward", (request) => tunnel.forward(request));
  plugin.methods.set("acp/cancel", ({ params }) => tunnel.cancel(String(params?.agentSessionId)));
  plugin.methods.set("acp/permission", (request) => tunnel.answerPermission(request));
  return plugin.run();
}
