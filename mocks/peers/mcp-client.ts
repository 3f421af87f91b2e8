// A small MCP client of both eras that calls the first tool, for `plugboard-check client`:
//   bun mcp-client.ts [--fault NAME]... SECONDS SERVER
import { get } from "node:http";
import { deadlineSeconds, forever, has, type Json, otherArguments } from "./faults.ts";
import { Connection, EXIT, SILENCE } from "./mcp-connection.ts";

const MODERN = "2026-07-28";
const LEGACY = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const META = "io.modelcontextprotocol/";
const capabilities = { roots: {}, elicitation: { url: {} } };
const clientInfo = { name: "plugboard-mock-client", version: has("no-client-version") ? undefined : "1.0.0" };

if (has("never-starts")) process.exit(0);
let connection = connect();
let isModern = true;
let hasListened = false;

function connect(): Connection {
  return new Connection(otherArguments[1] ?? "", answer);
}

// Unlike `forever`, its timer keeps the process alive.
function hang(): Promise<void> {
  return new Promise((wake) => setTimeout(wake, 1e6));
}

// Under Wine, Node's fetch cannot connect.
function visit(url: string): Promise<unknown> {
  return new Promise((done, fail) => get(url, done).on("error", fail));
}

async function answer(method: string, params: Json): Promise<Json> {
  if (method === "ping") return has("ignores-ping") ? forever() : { result: {} };
  if (method === "roots/list") return { result: { roots: [] } };
  if (method === "elicitation/create") {
    if (has("opens-urls")) await visit(params.url);
    return { result: { action: "decline" } };
  }
  return has("ignores-unknown-methods") ? forever() : { error: { code: -32601, message: "method not found" } };
}

function withMeta(method: string, params: Json): Json {
  const progressToken = has("one-token") ? "token" : connection.lastId + 1;
  if (!isModern || (has("meta-only-in-probe") && method === "tools/call"))
    return { ...params, _meta: { progressToken } };
  const _meta = {
    progressToken,
    [`${META}protocolVersion`]: MODERN,
    [`${META}clientCapabilities`]: capabilities,
    [`${META}clientInfo`]: has("no-client-info") ? undefined : clientInfo,
  };
  return { ...params, _meta };
}

// Throws the response, if that is no result.
async function request(method: string, params: Json): Promise<Json> {
  const answered = connection.request(method, withMeta(method, params), deadlineSeconds);
  const id = connection.lastId;
  const response = await answered;
  if (response === SILENCE && !has("never-cancels")) connection.cancel(has("cancels-other-id") ? `${id}` : id);
  if (response.result && has("cancels-answered-call")) connection.cancel(id);
  if (!response.result) throw response;
  const needsType = has(isModern ? "needs-result-type" : "needs-result-type-in-legacy");
  const { resultType = needsType ? "missing" : "complete" } = response.result;
  if (!["complete", "input_required"].includes(resultType) && !has("ignores-result-type")) throw response;
  return response.result;
}

async function shakeHands(): Promise<void> {
  isModern = false;
  if (has("asks-before-initialize")) await connection.request("tools/list", {}, deadlineSeconds);
  const protocolVersion = has("offers-old-revision") ? LEGACY[3] : LEGACY[0];
  const answered = connection.request("initialize", { protocolVersion, capabilities, clientInfo }, deadlineSeconds);
  if (has("does-not-wait")) connection.request("tools/list", {}, deadlineSeconds);
  const response = await answered;
  if (response === SILENCE && has("cancels-initialize")) connection.cancel(connection.lastId);
  if (!response.result || (!LEGACY.includes(response.result.protocolVersion) && !has("any-version"))) throw response;
  if (!has("never-confirms")) connection.send({ method: "notifications/initialized" });
}

function meansLegacy(response: Json): boolean {
  if (response === SILENCE) return !has("gives-up-on-silence");
  if (response === EXIT) return !has("gives-up-on-exit");
  if (response.error.code === -32022) return has("falls-back-on-version-error");
  return response.error.code === -32601 || !has("falls-back-on-one-code");
}

async function open(): Promise<void> {
  isModern = true;
  const probe = has("never-probes") ? "tools/list" : "server/discover";
  const response = await connection.request(probe, withMeta(probe, {}), deadlineSeconds);
  if (response.result) return listen(response.result.capabilities);
  if (!meansLegacy(response)) throw response;
  if (response === EXIT) connection = connect();
  await shakeHands();
}

function listen(offered: Json): void {
  if (!offered?.tools?.listChanged || (hasListened && has("listens-once"))) return;
  hasListened = true;
  connection.request("subscriptions/listen", withMeta("", { notifications: { toolsListChanged: true } }));
  const id = connection.lastId;
  connection.onNotification = ({ method, params }: Json): void => {
    const isOurs = params?._meta?.[`${META}subscriptionId`] === id || has("takes-any-event");
    if (isOurs && method.endsWith("list_changed")) listTools().catch(() => {});
  };
}

async function listTools(): Promise<Json[]> {
  const tools: Json[] = [];
  let cursor: string | undefined;
  while (true) {
    const page = await request("tools/list", { cursor });
    tools.push(...page.tools);
    cursor = has("trims-cursor") ? page.nextCursor?.trim() : page.nextCursor;
    if (cursor === undefined || has("reads-one-page") || (cursor === "" && has("stops-at-empty-cursor"))) return tools;
  }
}

async function callTool(name: string): Promise<Json> {
  let result = await request("tools/call", { name, arguments: {} });
  while (result.resultType === "input_required") {
    const inputResponses: Json = {};
    for (const [key, { method, params }] of Object.entries<Json>(result.inputRequests ?? {}))
      inputResponses[key] = (await answer(method, params)).result;
    let { requestState = has("invents-request-state") ? "" : undefined } = result;
    if (has("drops-request-state") && !result.inputRequests) requestState = undefined;
    result = await request("tools/call", { name, arguments: {}, inputResponses, requestState });
  }
  return result;
}

// It knows only the types of an object's own properties.
async function checkOutput(schema: Json, data: Json): Promise<void> {
  if (!schema || has("trusts-output")) return;
  const isKnownDraft = schema.$schema?.includes("2020-12") ? !has("knows-only-draft-7") : !schema.$schema;
  if (!isKnownDraft && !has("ignores-draft")) throw new Error("the schema's draft is unknown");
  if (schema.$ref && has("validates-for-ever")) await hang();
  for (const [name, { type, $ref }] of Object.entries<Json>(schema.properties ?? {})) {
    if ($ref?.startsWith("http") && has("fetches-refs")) await visit($ref);
    if (type === "number" && typeof data[name] !== "number") throw new Error(`${name} is no number`);
  }
}

async function converse(): Promise<void> {
  await open();
  if (has("ignores-capabilities")) await request("prompts/list", {});
  const [tool] = await listTools();
  const result = await callTool(tool.name).catch(async (failure) => {
    if (failure === EXIT && has("misses-exit")) await hang();
    if (failure !== EXIT) throw failure;
    // The call may have had its effect, so it is not made again.
    connection = connect();
    await open();
    throw failure;
  });
  await checkOutput(tool.outputSchema, result.structuredContent);
}

converse()
  .catch((failure) => {
    console.error(failure instanceof Error ? failure.message : JSON.stringify(failure));
    process.exitCode = has("always-exits-with-zero") ? 0 : 1;
  })
  .finally(() => connection.close());
