// Uses each operation of a server's own OpenAPI description, and holds requests and replies to it.
// The server, at the URL given, must have the mocks "agent" (ora-ipc) and "tools" (webcodex).
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { resolve } from "node:path";

type Parsed = ReturnType<typeof JSON.parse>;

const base = process.argv[2];
const api = await (await fetch(`${base}/openapi.json`)).json();
const Ajv = createRequire(resolve("build/node_modules/index.js"))("ajv/dist/2020");
const ajv = new Ajv({ strict: false }).addSchema(api, "api");
const unused = new Map<string, [string, string]>();
for (const [path, methods] of Object.entries<Record<string, { operationId: string }>>(api.paths)) {
  for (const [method, { operationId }] of Object.entries(methods)) unused.set(operationId, [path, method]);
}
const operations = new Map(unused);

function validate(place: string[], value: unknown): void {
  const pointer = place.map((key) => encodeURIComponent(key.replaceAll("/", "~1"))).join("/");
  assert(ajv.validate(`api#/${pointer}/schema`, value), `${place}: ${ajv.errorsText()} in ${JSON.stringify(value)}`);
}

// Gives the reply, or each line of a stream.
async function* open(name: string, id = "", body?: object, status = 200): AsyncGenerator<Parsed> {
  const [path, method] = operations.get(name) ?? assert.fail(name);
  const operation = ["paths", path, method];
  if (body && status !== 400) validate([...operation, "requestBody", "content", "application/json"], body);
  const response = await fetch(base + path.replace("{id}", id), { method, body: body && JSON.stringify(body) });
  assert.equal(response.status, status, name);
  if (status === 200) unused.delete(name);
  const type = response.headers.get("content-type")?.split(";")[0] ?? "";
  const place = status === 200 ? [...operation, "responses", "200"] : ["components", "responses", "failure"];
  const checked = (text: string) => {
    const value = type === "text/plain" ? text : JSON.parse(text);
    validate([...place, "content", type], value);
    return value;
  };
  if (type !== "application/x-ndjson") return yield checked(await response.text());
  let rest = "";
  for await (const text of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    const lines = (rest + text).split("\n");
    rest = lines.pop() ?? "";
    yield* lines.map(checked);
  }
}

async function use(...call: Parameters<typeof open>): Promise<Parsed> {
  const values = [];
  for await (const value of open(...call)) values.push(value);
  return values.at(-1);
}

const agent = (await use("start", "", { id: "agent", lazy: true })).instanceId;
const tools = (await use("start", "", { id: "tools" })).instanceId;
const events = open("events", agent);
await events.next();
for (const name of ["activate", "connect", "logs"]) await use(name, agent);
await use("invoke", agent, { method: "echo", params: {} });
await use("listTools", tools);
await use("callTool", tools, { tool: "echo", arguments: {} });
for (const name of ["check", "reload"]) await use(name, "", { id: "tools" });

const message = { method: "session/new", params: { cwd: "/", mcpServers: [] } };
const agentSessionId = (await use("forward", agent, { message })).result.response.sessionId;
for await (const line of open("prompt", agent, { agentSessionId, text: "/permission" })) {
  const permissionId = line.data?.permissionId;
  if (permissionId)
    await use("answerPermission", agent, { agentSessionId, permissionId, outcome: { outcome: "cancelled" } });
}
for await (const line of open("prompt", agent, { agentSessionId, text: "/wait" })) {
  if (line.data?.update) await use("cancel", agent, { agentSessionId });
}
const prompt = {
  method: "session/prompt",
  params: { sessionId: agentSessionId, prompt: [{ type: "text", text: "Hello" }] },
};
await use("forward", agent, { agentSessionId, message: prompt });
assert.equal(
  (await use("prompt", agent, { agentSessionId, prompt: [{ type: "text", text: "/crash" }] })).type,
  "error",
);
for await (const event of events) assert.notEqual(event.type, "error");

await use("invoke", agent, {}, 400);
await use("invoke", agent, { method: "echo" }, 409);
await use("logs", "nobody", undefined, 404);
for (const name of ["scan", "list", "health", "metrics", "openapi"]) await use(name);
await use("stop", tools);
assert.deepEqual([...unused.keys()], []);
