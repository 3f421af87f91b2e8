// A small server of the ora-ipc REST API, for `plugboard-check host`:  bun host.ts [--fault NAME]... [DEADLINE_SECONDS]
import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { deadlineSeconds, has, type Json } from "./faults.ts";
import { Plugin } from "./plugin.ts";
import { streamTurn } from "./turn.ts";

const data = resolve(process.env.ORA_DATA_DIR ?? ".data");
const instances = new Map<string, Plugin>();
const locks = new Map<string, Promise<unknown>>();

class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

function scan(): { plugins: Json[]; problems: object[] } {
  const plugins: Json[] = [];
  const problems: object[] = [];
  for (const name of readdirSync(join(data, "plugins")).sort()) {
    const folder = join(data, "plugins", name);
    try {
      const ignoreBOM = has("trips-on-marked-manifest");
      const manifest = new TextDecoder("utf-8", { ignoreBOM }).decode(readFileSync(join(folder, "package.json")));
      const { version = "0.0.0", ora } = JSON.parse(manifest);
      const { id, kind = "workbench", displayName = id } = ora;
      const isAgent = has("no-default-metadata") ? ora.agent : kind === "agent";
      const metadata = isAgent
        ? { type: "agent", cli: id, displayName, description: null, ...ora.agent }
        : { type: "workbench" };
      plugins.push({ id, displayName, kind, version, metadata, folder, main: join(folder, ora.main) });
    } catch (error) {
      if (has("scan-fails-on-broken")) throw error;
      if (!has("hides-broken")) problems.push({ path: folder, message: String(error) });
    }
  }
  return { plugins: has("unsorted-scan") ? plugins.reverse() : plugins, problems };
}

async function start(pluginId: string): Promise<object> {
  const found = scan().plugins.find(({ id }) => id === pluginId);
  if (!found) throw new Refusal(404, "no such plugin");
  const instanceId = randomUUID();
  const sessionId = randomUUID();
  const storagePath = has("relative-storage") ? "plugin-data" : join(data, "plugin-data", pluginId);
  mkdirSync(join(data, "plugin-data", pluginId), { recursive: true });
  const plugin = new Plugin(found.main, () => instances.has(instanceId));
  const handshake = {
    "$/initialize": {
      wireVersion: 1,
      hostVersion: "1.0.0",
      runtimeVersion: "1.0.0",
      sessionId,
      plugin: { id: has("invents-plugin-id") ? instanceId : pluginId, version: found.version },
      paths: { extensionPath: found.folder, entryPath: found.main, storagePath },
    },
    "$/activate": { reason: "manualStart" },
  };
  const seconds = has("no-start-deadline") || has("hangs-on-early-exit") ? undefined : deadlineSeconds;
  for (const [method, params] of Object.entries(handshake)) {
    const { message } = await plugin.call(method, params, seconds);
    if (!message.error || has("ignores-handshake-errors")) continue;
    plugin.kill();
    throw new Refusal(502, message.error.message);
  }
  instances.set(instanceId, plugin);
  return { instanceId, sessionId: has("start-without-session") ? undefined : sessionId, pluginId, status: "started" };
}

function find(prefix: string): [string, Plugin] {
  const [first, second] = [...instances].filter(([id]) =>
    has("whole-ids-only") ? id === prefix : id.startsWith(prefix),
  );
  if (!first) throw new Refusal(404, "no such instance");
  if (second && !has("takes-first-match")) throw new Refusal(409, "the prefix is ambiguous");
  return first;
}

// A host with one of these faults has no deadline to rescue it.
const FAULTS_WITHOUT_DEADLINE = [
  "no-call-deadline",
  "hangs-on-exit",
  "watches-only-stdout",
  "awaits-any-length",
  "one-plugin-at-a-time",
  "drops-marked-messages",
  "ignores-requests",
  "reads-after-writing",
  "registers-late",
];

// Calls with the same lock wait for each other. A sound host gives each its own.
function lockFor(instanceId: string): string {
  if (has("one-plugin-at-a-time")) return "all";
  if (has("one-call-at-a-time")) return instanceId;
  return randomUUID();
}

async function call(instanceId: string, plugin: Plugin, method: string, params: unknown): Promise<Json> {
  if (Array.isArray(params) && !has("sends-array-params")) throw new Refusal(400, "params must be an object");
  const lock = lockFor(instanceId);
  const sent = params ?? (has("sends-null-params") ? null : undefined);
  const seconds = FAULTS_WITHOUT_DEADLINE.some(has) ? undefined : deadlineSeconds;
  const answer = Promise.resolve(locks.get(lock)).then(() => plugin.call(method, sent, seconds));
  locks.set(lock, answer);
  const { id, message } = await answer;
  if (message.error && !has("swallows-errors")) throw new Refusal(502, message.error.message);
  return has("bare-results") ? message.result : { instanceId, requestId: id, result: message.result ?? null };
}

function readBody(source: string): Json {
  try {
    return JSON.parse(source || (has("stop-needs-body") ? "" : "{}"));
  } catch {
    throw new Refusal(400, "the body is not JSON");
  }
}

// Nothing for a reply that is streamed.
async function route(request: IncomingMessage, response: ServerResponse): Promise<object | undefined> {
  if (request.headers.origin && !has("any-origin")) throw new Refusal(403, "foreign origin");
  if (!request.headers.host?.startsWith("127.0.0.1:") && !has("any-host")) throw new Refusal(403, "foreign host");
  const [prefix, action] = (request.url ?? "").split("/").slice(3);
  const running = has("empty-list")
    ? []
    : [...instances.keys()].map((instanceId) => ({ instanceId, status: "running" }));
  if (request.method === "GET") return prefix === "scan" ? scan() : { running, available: scan().plugins };
  const body = readBody(await text(request));
  if (!prefix) return start(body.id);
  const [instanceId, plugin] = find(prefix);
  if (action === "invoke") return call(instanceId, plugin, body.method, body.params);
  if (action === "connect" && !has("no-connect")) return call(instanceId, plugin, "acp/connect", {});
  if (action === "forward") {
    const reply = await call(instanceId, plugin, "acp/forward", body);
    return has("unwraps-forward") ? { ...reply, result: reply.result.response } : reply;
  }
  if (action === "prompt") return streamTurn(plugin, body, response).then(() => undefined);
  if (action !== "stop") throw new Refusal(404, "no such route");
  await plugin.stop();
  instances.delete(instanceId);
  return { status: "stopped" };
}

if (has("exits-at-start")) process.exit(1);
process.on("SIGTERM", async () => {
  if (!has("orphans-on-sigterm")) await Promise.all([...instances.values()].map((plugin) => plugin.stop()));
  process.exit(0);
});
createServer(async (request, response) => {
  try {
    const reply = await route(request, response);
    if (reply) response.end(JSON.stringify(reply, null, has("pretty-replies") ? 2 : 0));
  } catch (error) {
    response.statusCode = error instanceof Refusal && !has("always-500") ? error.status : 500;
    response.end(
      has("text-errors") ? String(error) : JSON.stringify({ error: { code: "failed", message: String(error) } }),
    );
  }
}).listen(Number(process.env.ORA_PORT ?? 32578), "127.0.0.1");
