// Uses each operation through a client that openapi-typescript has made. Its test puts that beside it, as api.ts.
import assert from "node:assert/strict";
import createClient from "openapi-fetch";
import type { components, paths } from "./api";
import { linesOf, unused, validation } from "./validation";

type Schemas = components["schemas"];

const baseUrl = process.argv[2];
const client = createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${process.env.PLUGBOARD_TOKEN}` } });
client.use(validation);

async function ok<Data>(pending: Promise<{ data?: Data; error?: unknown }>): Promise<Data> {
  const { data, error } = await pending;
  return data ?? assert.fail(JSON.stringify(error));
}

async function failure(pending: Promise<{ error?: Schemas["Failure"] }>): Promise<Schemas["Error"]> {
  return (await pending).error?.error ?? assert.fail("it has succeeded");
}

const of = (id: string) => ({ params: { path: { id } } });
const agent = of("agent");

async function useTools(): Promise<void> {
  const tools = of((await ok(client.POST("/api/plugins", { body: { id: "tools" } }))).instanceId);
  const listed = await ok(client.GET("/api/plugins/{id}/tools", tools));
  assert.equal(listed.tools[0].inputSchema.type, "object");
  await ok(client.POST("/api/plugins/{id}/call", { ...tools, body: { tool: "echo", arguments: { text: "hi" } } }));
  await ok(client.POST("/api/plugins/check", { body: { id: "tools" } }));
  await ok(client.POST("/api/plugins/reload", { body: { id: "tools" } }));
  assert.equal((await failure(client.GET("/api/plugins/{id}/turns", tools))).code, "unsupported_by_dialect");
  await ok(client.POST("/api/plugins/{id}/stop", tools));
  const refused = await client.POST("/api/plugins/check", { body: { id: "refused" } });
  assert.equal(refused.error?.diagnostic?.code, "invalid_tool_name");
}

async function logInAndOpenSession(): Promise<string> {
  const message = { method: "session/new", params: { cwd: "/", mcpServers: [] } };
  const open = () => client.POST("/api/plugins/{id}/forward", { ...agent, body: { message } });
  const { code, details } = await failure(open());
  assert.equal(code, "auth_required");
  const methodId = details?.authMethods?.[0].id ?? assert.fail("no way to log in");
  await ok(client.POST("/api/plugins/{id}/authenticate", { ...agent, body: { methodId } }));
  return ((await ok(open())).result.response as { sessionId: string }).sessionId;
}

async function answerDetachedTurn(agentSessionId: string): Promise<void> {
  const body = { agentSessionId, text: "/permission", detach: true };
  const begun = await ok(client.POST("/api/plugins/{id}/prompt", { ...agent, body }));
  assert("turnId" in begun);
  const params = { path: { id: "agent", turnId: begun.turnId } };
  const headers = { Accept: "text/event-stream" };
  const { response } = await client.GET("/api/plugins/{id}/turns/{turnId}", { params, headers, parseAs: "stream" });
  for await (const line of linesOf<Schemas["TurnLine"]>(response)) {
    if (line.type !== "data" || line.data.type !== "permission_request") continue;
    assert.equal((await ok(client.GET("/api/plugins/{id}/turns", agent))).turns[0].status, "open");
    const [{ permissionId, permission }] = (await ok(client.GET("/api/plugins/{id}/permissions", agent))).permissions;
    const outcome = { outcome: "selected", optionId: permission.options[0].optionId } as const;
    await ok(
      client.POST("/api/plugins/{id}/permission", { ...agent, body: { agentSessionId, permissionId, outcome } }),
    );
  }
  const [turn] = (await ok(client.GET("/api/plugins/{id}/turns", agent))).turns;
  assert(turn.status === "completed" && turn.stopReason === "end_turn");
  const rest = await client.GET("/api/plugins/{id}/turns/{turnId}", {
    params: { ...params, query: { after: turn.lines } },
    headers,
  });
  assert.equal(rest.response.status, 204);
}

async function* prompt(body: Schemas["PromptRequest"]): AsyncGenerator<Schemas["TurnLine"]> {
  yield* linesOf((await client.POST("/api/plugins/{id}/prompt", { ...agent, body, parseAs: "stream" })).response);
}

async function useAgent(): Promise<void> {
  await ok(client.POST("/api/plugins", { body: { id: "agent", lazy: true } }));
  const { ticket } = await ok(client.POST("/api/tickets", { body: { path: "/api/plugins/agent/events" } }));
  const withTicket = { headers: { Authorization: null }, querySerializer: () => `ticket=${ticket}` };
  const events = await client.GET("/api/plugins/{id}/events", { ...agent, ...withTicket, parseAs: "stream" });
  assert.equal((await failure(client.GET("/api/plugins/{id}/logs", { ...agent, ...withTicket }))).code, "unauthorized");
  await ok(client.POST("/api/plugins/{id}/activate", agent));
  assert.equal((await ok(client.POST("/api/plugins/{id}/connect", agent))).result.agentInfo?.name, "plugboard-mock");
  const misspelt = { method: "echo", parms: {} };
  assert.deepEqual((await ok(client.POST("/api/plugins/{id}/invoke", { ...agent, body: misspelt }))).unknownMembers, [
    "parms",
  ]);

  const agentSessionId = await logInAndOpenSession();
  await answerDetachedTurn(agentSessionId);
  for await (const line of prompt({ agentSessionId, text: "/wait" })) {
    if (line.type === "data" && line.data.type === "session_update")
      await ok(client.POST("/api/plugins/{id}/cancel", { ...agent, body: { agentSessionId } }));
  }
  for (const text of ["Hello", "/tool", "/fail"]) {
    const message = {
      method: "session/prompt",
      params: { sessionId: agentSessionId, prompt: [{ type: "text", text }] },
    };
    await client.POST("/api/plugins/{id}/forward", { ...agent, body: { agentSessionId, message } });
  }
  const seen = new Set<string>();
  for await (const line of prompt({ agentSessionId, prompt: [{ type: "text", text: "/crash" }] })) seen.add(line.type);
  assert.deepEqual([...seen], ["data", "error"]);
  for await (const line of linesOf<Schemas["EventLine"]>(events.response))
    seen.add(line.type === "state" ? line.status : line.type);
  assert(seen.has("turn") && seen.has("failed"), [...seen].join());
  assert.match((await ok(client.GET("/api/plugins/{id}/logs", agent))).lines.join(), /told to crash/);
}

// Never run: the compiler must refuse each of these.
export function mistakes(error: Schemas["Error"]): unknown[] {
  return [
    // @ts-expect-error A prompt needs its text.
    client.POST("/api/plugins/{id}/prompt", { ...agent, body: { agentSessionId: "" } }),
    // @ts-expect-error An id is a string.
    client.POST("/api/plugins", { body: { id: 1 } }),
    // @ts-expect-error There is no such code.
    error.code === "login_required",
  ];
}

await useTools();
await useAgent();
assert.equal((await ok(client.GET("/api/plugins"))).running[0].status, "failed");
assert.equal((await ok(client.GET("/api/plugins/scan"))).plugins.length, 3);
await ok(client.GET("/healthz"));
await ok(client.GET("/openapi.json"));
await ok(client.GET("/metrics", { parseAs: "text" }));
assert.deepEqual([...unused], []);
