// What each real agent must be able to do through the REST API.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { RealAgent } from "./agents.ts";
import { GREETING } from "./model-server.ts";

const LIMIT_MS = 90_000;

interface TurnEvent {
  type: string;
  stopReason?: string;
  permissionId?: string;
  permission?: { options: { optionId: string; kind: string }[] };
  update?: { sessionUpdate: string; content?: { text?: string } };
}

async function post(url: string, body: object = {}): Promise<Response> {
  const response = await fetch(url, {
    method: "POST",
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(LIMIT_MS),
  });
  if (!response.ok) assert.fail(`${url} gave ${response.status}: ${await response.text()}`);
  return response;
}

async function* lines(response: Response): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let rest = "";
  for await (const bytes of response.body ?? []) {
    const parts = (rest + decoder.decode(bytes, { stream: true })).split("\n");
    rest = parts.pop() ?? "";
    yield* parts;
  }
}

async function* eventsOf(response: Response): AsyncGenerator<TurnEvent> {
  for await (const line of lines(response)) {
    const { type, data } = JSON.parse(line) as { type: string; data: TurnEvent };
    if (type === "end") return;
    assert.equal(type, "data", line);
    yield data;
  }
  assert.fail("the stream has no end line");
}

export function spokenText(events: TurnEvent[]): string {
  return events
    .map(({ update }) => (update?.sessionUpdate === "agent_message_chunk" ? update.content?.text : ""))
    .join("");
}

export class Session {
  private constructor(
    readonly instanceUrl: string,
    readonly id: string,
    readonly folder: string,
  ) {}

  static async open(instanceUrl: string, agent: RealAgent, folder: string): Promise<Session> {
    const message = { method: "session/new", params: { cwd: folder, mcpServers: [] } };
    const reply = await (await post(`${instanceUrl}/forward`, { message })).json();
    const { sessionId } = (reply as { result: { response: { sessionId: string } } }).result.response;
    const session = new Session(instanceUrl, sessionId, folder);
    if (agent.askingMode) {
      await session.post("forward", {
        message: { method: "session/set_mode", params: { sessionId, modeId: agent.askingMode } },
      });
    }
    return session;
  }

  post(route: string, body: object = {}): Promise<Response> {
    return post(`${this.instanceUrl}/${route}`, { agentSessionId: this.id, ...body });
  }

  async prompt(text: string, react?: (event: TurnEvent) => Promise<unknown>): Promise<TurnEvent[]> {
    const events: TurnEvent[] = [];
    for await (const event of eventsOf(await this.post("prompt", { text }))) {
      events.push(event);
      await react?.(event);
    }
    return events;
  }

  get(route: string, signal = AbortSignal.timeout(LIMIT_MS)): Promise<Response> {
    return fetch(`${this.instanceUrl}/${route}`, { signal });
  }
}

export async function startInstance(base: string, agent: RealAgent): Promise<string> {
  const started = await (await post(`${base}/api/plugins`, { id: agent.pluginId })).json();
  const url = `${base}/api/plugins/${(started as { instanceId: string }).instanceId}`;
  const connected = await (await post(`${url}/connect`)).json();
  assert.equal((connected as { result: { status: string } }).result.status, "connected");
  return url;
}

export async function stopInstance(url: string): Promise<void> {
  assert.deepEqual(await (await post(`${url}/stop`)).json(), { status: "stopped" });
}

// Whether the command ran after its permission request was answered with an option of this kind.
async function commandRuns(session: Session, kind: string): Promise<boolean> {
  const file = `file-${crypto.randomUUID()}`;
  const events = await session.prompt(`Create the file ${file}`, async ({ permission, permissionId }) => {
    const option = permission?.options.find((each) => each.kind === kind);
    if (option)
      await session.post("permission", { permissionId, outcome: { outcome: "selected", optionId: option.optionId } });
  });
  assert.equal(events.filter((event) => event.type === "permission_request").length, 1);
  return existsSync(join(session.folder, file));
}

// Its first reader leaves at the permission request, which is then found in the list.
async function detachedTurn(session: Session): Promise<void> {
  const file = `file-${crypto.randomUUID()}`;
  const begun = await session.post("prompt", { text: `Create the file ${file}`, detach: true });
  const { turnId } = (await begun.json()) as { turnId: string };
  const before: TurnEvent[] = [];
  const reader = new AbortController();
  for await (const event of eventsOf(
    await session.get(`turns/${turnId}`, AbortSignal.any([reader.signal, AbortSignal.timeout(LIMIT_MS)])),
  )) {
    before.push(event);
    if (event.type === "permission_request") break;
  }
  reader.abort();

  const { permissions } = (await (await session.get("permissions")).json()) as {
    permissions: (TurnEvent & { turnId: string })[];
  };
  assert.deepEqual(
    permissions.map((each) => each.turnId),
    [turnId],
  );
  assert.equal(existsSync(join(session.folder, file)), false);
  const optionId = permissions[0]?.permission?.options.find((each) => each.kind === "allow_once")?.optionId;
  await session.post("permission", {
    permissionId: permissions[0]?.permissionId,
    outcome: { outcome: "selected", optionId },
  });

  const read = async (query: string): Promise<TurnEvent[]> => {
    const events: TurnEvent[] = [];
    for await (const event of eventsOf(await session.get(`turns/${turnId}${query}`))) events.push(event);
    return events;
  };
  const rest = await read(`?after=${before.length}`);
  assert.equal(rest.at(-1)?.stopReason, "end_turn");
  assert.deepEqual(await read(""), [...before, ...rest]);
  assert.equal(existsSync(join(session.folder, file)), true);
}

export const SCENARIOS: Record<string, (session: Session) => Promise<void>> = {
  "streams a turn": async (session) => {
    const events = await session.prompt("Say hello");
    assert.equal(spokenText(events), GREETING.join(""));
    assert.equal(events.at(-1)?.stopReason, "end_turn");
  },
  "runs a command that is allowed": async (session) => assert.equal(await commandRuns(session, "allow_once"), true),
  "does not run one that is rejected": async (session) =>
    assert.equal(await commandRuns(session, "reject_once"), false),
  "does a detached turn with a permission request": detachedTurn,
  "ends a cancelled turn": async (session) => {
    let cancel: Promise<Response> | undefined;
    const events = await session.prompt("Talk without end", async (event) => {
      if (spokenText([event])) cancel ??= session.post("cancel");
    });
    await cancel;
    assert.equal(events.at(-1)?.stopReason, "cancelled");
  },
};
