// The MCP clients of a soak. All use the same request id and progress token, so that any mix-up shows.
import { countOne, OUTCOMES } from "./load.ts";
import { type Method, Plugin } from "./plugin.ts";
import type { Random } from "./random.ts";
import type { Server } from "./server.ts";

const MODERN = "2026-07-28";
const META = { "io.modelcontextprotocol/protocolVersion": MODERN, "io.modelcontextprotocol/clientCapabilities": {} };
const FAULTS = [
  "hang",
  "late",
  "garbage",
  "twice",
  "crash",
  "disconnect",
  "dropped-stream",
  "dropped-session",
] as const;

// Of each dialect, the first is spared.
export function pluginsToShare(): Plugin[] {
  return (["webcodex", "executa", "mcp"] as const).flatMap((kind) =>
    [0, 1, 2].map((index) => new Plugin(`shared-${kind}-${index}`, kind, index === 0)),
  );
}

export class GatewayLoad {
  readonly outcomes: Record<string, number> = {};
  readonly faults: Record<string, number> = {};
  calls = 0;
  private readonly droppedSessions: string[] = [];

  constructor(
    private readonly server: Server,
    private readonly plugins: Plugin[],
    private readonly callsPerFault: number,
    private readonly random: Random,
    private readonly problems: string[],
  ) {}

  // A few calls of one client, of either era.
  async visit(): Promise<void> {
    try {
      const session = this.random.oneIn(2) ? await this.openSession() : undefined;
      if (this.random.oneIn(20)) await this.list(session);
      for (let left = this.random.below(20); left > 0; left--) {
        if (this.random.oneIn(this.callsPerFault)) await this.causeFault(session);
        else await this.call(this.random.pick(this.plugins), "say", session);
      }
      if (session) await this.endSession(session);
    } catch (error) {
      this.problems.push(`a request to /mcp was lost, or its answer was unreadable: ${error}`);
    }
  }

  // Those that have not expired yet.
  async endDroppedSessions(): Promise<void> {
    for (const session of this.droppedSessions) await this.endSession(session);
  }

  private async endSession(session: string): Promise<void> {
    await (await this.server.fetch("/mcp", { method: "DELETE", headers: { "Mcp-Session-Id": session } })).text();
  }

  private post(
    method: string,
    params: Record<string, unknown>,
    session?: string,
    signal?: AbortSignal,
  ): Promise<Response> {
    const isModern = !session && method !== "initialize";
    const modern = { "MCP-Protocol-Version": MODERN, "Mcp-Method": method, "Mcp-Name": String(params.name) };
    const headers = {
      "Content-Type": "application/json",
      ...(isModern ? modern : { "Mcp-Session-Id": session ?? "" }),
    };
    const _meta = { progressToken: 1, ...(isModern && META) };
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: { ...params, _meta } });
    return this.server.fetch("/mcp", { method: "POST", headers, body, signal });
  }

  private async openSession(): Promise<string> {
    const response = await this.post("initialize", { protocolVersion: "2025-11-25", capabilities: {} });
    const answer = await response.text();
    const session = response.headers.get("Mcp-Session-Id");
    if (!session) throw new Error(answer);
    return session;
  }

  private async list(session?: string): Promise<void> {
    const answer = await (await this.post("tools/list", {}, session)).text();
    for (const { id, isSpared } of this.plugins)
      if (isSpared && !answer.includes(`"${id}__say"`))
        this.problems.push(`${id} is not listed: ${answer.slice(-300)}`);
  }

  private async call(plugin: Plugin, method: Method, session?: string): Promise<void> {
    const text = `${++this.calls}:é界`;
    const response = await this.post("tools/call", { name: `${plugin.id}__${method}`, arguments: { text } }, session);
    const messages = ((await response.text()).match(/\{.*\}/g) ?? []).map((json) => JSON.parse(json));
    const { result } = messages.pop();
    const failure = result?._meta?.["plugboard/failure"];
    const outcome = failure ? `${failure.code} ${failure.outcome}` : "ok";
    countOne(this.outcomes, outcome);

    const reports = messages.map((message) => message.params?.message);
    const reportsDue = plugin.kind === "mcp" && method === "say" && !failure ? 1 : 0;
    const isSound = failure
      ? !plugin.isSpared && OUTCOMES.includes(failure.outcome)
      : result?.structuredContent?.text === text;
    if (!isSound || reports.length < reportsDue || reports.some((report) => report !== text))
      this.problems.push(`${plugin.id}: ${text} got ${response.status} ${JSON.stringify([reports, result])}`);
  }

  private async causeFault(session?: string): Promise<void> {
    const plugin = this.random.pick(this.plugins.filter((each) => !each.isSpared));
    const fault = this.random.pick(FAULTS);
    if (fault === "disconnect") {
      const params = { name: `${plugin.id}__late`, arguments: { text: "unheard" } };
      await this.post("tools/call", params, undefined, AbortSignal.timeout(50)).catch(() => {});
    } else if (fault === "dropped-stream") {
      const dropped = new AbortController();
      const notifications = { toolsListChanged: true, resourceSubscriptions: ["mock://greeting"] };
      await this.post("subscriptions/listen", { notifications }, undefined, dropped.signal);
      dropped.abort();
    } else if (fault === "dropped-session") {
      this.droppedSessions.push(await this.openSession());
    } else {
      await this.call(plugin, fault, session);
    }
    countOne(this.faults, fault);
  }
}
