// A small ACP client that sends one prompt, for `plugboard-check client`:  bun client.ts [--fault NAME]... AGENT [CWD]
import { spawn } from "node:child_process";
import { RpcError, SERVICES } from "./client-services.ts";
import { forever, has, type Json, otherArguments } from "./faults.ts";

if (has("never-starts")) process.exit(0);
const [program = "", cwd = process.cwd()] = otherArguments;
// The runtime itself reads ahead on a pipe, so a pipe that is never read takes a helper.
const agent = has("ignores-stderr")
  ? spawn("sh", ["-c", 'exec 3>&1; "$0" 2>&1 >&3 | sleep 100', program])
  : spawn(program);
const open = new Map<number, (response: Json) => void>();
let calls = 0;

function send(message: object): void {
  agent.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
}

function call(method: string, params: object): Promise<Json> {
  calls += 1;
  send({ id: calls, method, params });
  return new Promise((answered) => open.set(calls, answered));
}

// It approves nothing. If it cannot reject, it cancels the turn.
function decide({ sessionId, options }: Json): Json {
  if (has("drops-permissions")) return forever();
  const reject = options.find(({ kind }: Json) => kind.startsWith("reject"));
  if (reject)
    return { outcome: { outcome: "selected", optionId: has("assumes-option-ids") ? "reject" : reject.optionId } };
  send({ method: "session/cancel", params: { sessionId } });
  return {
    outcome: has("approves-after-cancel")
      ? { outcome: "selected", optionId: options[0].optionId }
      : { outcome: "cancelled" },
  };
}

async function serve({ id, method, params }: Json): Promise<void> {
  const handler = method === "session/request_permission" ? decide : SERVICES[method];
  const answerId = has("converts-string-ids") ? Number(id) : (id ?? null);
  try {
    if (!handler && has("ignores-unknown-methods")) return;
    if (!handler) throw new RpcError(has("wrong-unknown-method-code") ? -32603 : -32601, "method not found");
    send({ id: answerId, result: await handler(params) });
  } catch (error) {
    send({ id: answerId, error: { code: error instanceof RpcError ? error.code : -32603, message: String(error) } });
  }
}

function take(line: string): void {
  if (line.length > 65536 && has("small-input-buffer")) process.exit(1);
  if (!line.startsWith("{") && !has("dies-on-log-line")) return;
  const message = JSON.parse(line);
  const hasId = has("ignores-id-zero") ? Boolean(message.id) : "id" in message;
  if (!message.method || (has("mixes-id-spaces") && open.has(message.id))) {
    open.get(message.id)?.(message);
    open.delete(message.id);
  } else if (hasId || has("answers-notifications")) {
    serve(message);
  } else if (message.method !== "session/update" && has("dies-on-notifications")) {
    process.exit(1);
  }
}

const decoder = new TextDecoder();
let rest = "";
agent.stderr.resume();
agent.stdout.on("data", (bytes: Buffer) => {
  const lines = (rest + decoder.decode(bytes, { stream: !has("garbles-split-characters") })).split("\n");
  rest = lines.pop() ?? "";
  for (const line of has("drops-joined-lines") ? lines.slice(0, 1) : lines) take(line);
});

async function converse(): Promise<void> {
  if (has("writes-text")) agent.stdin.write("Connecting...\n");
  const initializing = call("initialize", {
    protocolVersion: 1,
    clientCapabilities: { fs: { readTextFile: true, writeTextFile: true }, terminal: true, auth: { terminal: true } },
    clientInfo: has("no-client-info") ? undefined : { name: "plugboard-mock-client", version: "1.0.0" },
    windowId: has("custom-member") ? 7 : undefined,
  });
  const { protocolVersion = 1, authMethods = [] } = has("does-not-wait") ? {} : (await initializing).result;
  if (protocolVersion !== 1 && !has("any-version")) return;
  const { result: session } = await call("session/new", {
    cwd: has("relative-cwd") ? "." : cwd,
    mcpServers: has("no-mcp-servers") ? undefined : [],
  });
  if (!session && has("authenticates-terminal")) await call("authenticate", { methodId: authMethods[0].id });
  const knowsCategories = session?.configOptions?.every(({ category }: Json) => category === "model");
  if (!session || has("never-prompts") || (has("strict-categories") && !knowsCategories)) return;
  const image = has("ignores-capabilities") ? [{ type: "image", mimeType: "image/png", data: "" }] : [];
  await call("session/prompt", {
    sessionId: has("invents-session") ? "mine" : session.sessionId,
    prompt: [{ type: "text", text: "Hello" }, ...image],
  });
}

converse().then(() => agent.stdin.end());
