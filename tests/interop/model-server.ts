// A stand-in for a model, in the three streaming APIs that the agents speak. What it does depends on the prompt.
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

export const GREETING = ["Hello ", "from the ", "stand-in."];

// The prompt at which the model calls that tool, and then says what it was shown.
export function promptForTool(name: string, input: object): string {
  return `Call the tool ${name} with json_${Buffer.from(JSON.stringify(input)).toString("hex")}`;
}

interface Message {
  type?: string;
  role?: string;
  content?: unknown;
  output?: unknown;
}

// Each API has the name in a place of its own, and Codex groups a server's tools in a namespace.
interface OfferedTool {
  name?: string;
  function?: { name: string };
  tools?: OfferedTool[];
}

interface ModelRequest {
  tools?: OfferedTool[];
  messages?: Message[];
  // What the Responses API has in place of `messages`.
  input?: Message[];
}

type ToolCall = { name: string; namespace?: string; arguments: string };
type Action = { command: string } | { path: string } | ToolCall;
type Answer = { text: string[]; endless?: boolean } | Action;

function isToolResult(message: Message): boolean {
  return message.role === "tool" || message.type?.endsWith("_call_output") === true;
}

// Calls the tool whose name ends so, whatever the client has put before it.
function callOf(tools: OfferedTool[], ending: string, text: string): Answer {
  const all = tools.flatMap((tool) =>
    tool.tools
      ? tool.tools.map(({ name }) => ({ name, namespace: tool.name }))
      : [{ name: tool.name ?? tool.function?.name, namespace: undefined }],
  );
  const { name, namespace } = all.find((tool) => tool.name?.endsWith(ending)) ?? {};
  if (!name) return { text: [`I have only ${all.map((tool) => tool.name).join(", ")}`] };
  const input = text.startsWith("json_") ? Buffer.from(text.slice(5), "hex").toString() : JSON.stringify({ text });
  return { name, namespace, arguments: input };
}

function chooseAnswer(request: ModelRequest): Answer {
  // Requests without tools are the agent's own errands, such as naming the session.
  if (!request.tools?.length) return { text: ["A title"] };
  const heard = (request.messages ?? request.input)?.filter((each) => each.role === "user" || isToolResult(each));
  const last = heard?.at(-1);
  const content = JSON.stringify(last?.content ?? last?.output ?? "");
  const [, tool, text = ""] = /Call the tool (\S+) with (\w+)/.exec(JSON.stringify(heard)) ?? [];
  if ((last && isToolResult(last)) || content.includes('"tool_result"'))
    return { text: [tool ? `I was shown ${content}` : "Done."] };
  if (tool) return callOf(request.tools, tool, text);
  const file = /Create the file ([\w-]+)/.exec(content)?.[1];
  if (file) return { command: `touch ${file}` };
  // The rest are the checker's prompts.
  const path = /to the new file (\S+)/.exec(content)?.[1];
  if (path) return { path };
  return {
    text: GREETING,
    endless: /Talk without end|Count from 1/.test(content) && !content.includes("Reply with one"),
  };
}

// Each API is spoken by one agent here, so it names the tools and their parameters as that agent does.
function openCodeCall(action: Action): { name: string; arguments: string } {
  if ("name" in action) return action;
  return "command" in action
    ? { name: "bash", arguments: JSON.stringify({ command: action.command, description: "Create it" }) }
    : { name: "write", arguments: JSON.stringify({ filePath: action.path, content: "hello" }) };
}

function claudeCall(action: Action): { name: string; input: string } {
  if ("name" in action) return { name: action.name, input: action.arguments };
  return "command" in action
    ? { name: "Bash", input: JSON.stringify({ command: action.command, description: "Create it" }) }
    : { name: "Write", input: JSON.stringify({ file_path: action.path, content: "hello" }) };
}

function codexCall(action: Action): object {
  if ("name" in action) return { type: "function_call", ...action };
  if ("path" in action) {
    const input = `*** Begin Patch\n*** Add File: ${action.path}\n+hello\n*** End Patch\n`;
    return { type: "custom_tool_call", name: "apply_patch", input };
  }
  // Codex asks only about a command that is to run outside its sandbox.
  const input = { cmd: action.command, sandbox_permissions: "require_escalated", justification: "Create it" };
  return { type: "function_call", name: "exec_command", arguments: JSON.stringify(input) };
}

function sendEvent(response: ServerResponse, type: string, fields: object = {}): void {
  response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
}

function answerAsOpenAi(response: ServerResponse, answer: Answer): void {
  const send = (delta: object, reason: string | null = null): void => {
    const chunk = { id: "c", object: "chat.completion.chunk", choices: [{ index: 0, delta, finish_reason: reason }] };
    response.write(`data: ${JSON.stringify(chunk)}\n\n`);
  };
  if (!("text" in answer)) {
    const call = openCodeCall(answer);
    send({ role: "assistant", tool_calls: [{ index: 0, id: crypto.randomUUID(), type: "function", function: call }] });
    send({}, "tool_calls");
  } else {
    for (const content of answer.text) send({ role: "assistant", content });
    if (answer.endless) return;
    send({}, "stop");
  }
  response.end("data: [DONE]\n\n");
}

function answerAsAnthropic(response: ServerResponse, answer: Answer): void {
  const send = sendEvent.bind(null, response);
  const usage = { input_tokens: 1, output_tokens: 1 };
  const id = `msg_${crypto.randomUUID()}`;
  send("message_start", { message: { id, type: "message", role: "assistant", model: "m", content: [], usage } });
  if (!("text" in answer)) {
    const { name, input } = claudeCall(answer);
    send("content_block_start", { index: 0, content_block: { type: "tool_use", id, name, input: {} } });
    send("content_block_delta", { index: 0, delta: { type: "input_json_delta", partial_json: input } });
  } else {
    send("content_block_start", { index: 0, content_block: { type: "text", text: "" } });
    for (const text of answer.text) send("content_block_delta", { index: 0, delta: { type: "text_delta", text } });
    if (answer.endless) return;
  }
  send("content_block_stop", { index: 0 });
  send("message_delta", { delta: { stop_reason: "text" in answer ? "end_turn" : "tool_use" }, usage });
  send("message_stop");
  response.end();
}

function answerAsResponses(response: ServerResponse, answer: Answer): void {
  const send = sendEvent.bind(null, response);
  const id = crypto.randomUUID();
  send("response.created", { response: { id } });
  if (!("text" in answer)) {
    send("response.output_item.done", { item: { ...codexCall(answer), call_id: `call_${id}` } });
  } else {
    const message = { type: "message", id: `msg_${id}`, role: "assistant" };
    send("response.output_item.added", { item: { ...message, content: [] } });
    for (const delta of answer.text) send("response.output_text.delta", { item_id: message.id, delta });
    if (answer.endless) return;
    const content = [{ type: "output_text", text: answer.text.join("") }];
    send("response.output_item.done", { item: { ...message, content } });
  }
  send("response.completed", { response: { id, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } } });
  response.end();
}

const APIS: Record<string, (response: ServerResponse, answer: Answer) => void> = {
  "/v1/chat/completions": answerAsOpenAi,
  "/v1/messages": answerAsAnthropic,
  "/v1/responses": answerAsResponses,
};

export async function startModelServer(): Promise<{ url: string; stop: () => void }> {
  const server = createServer(async (request, response) => {
    const path = new URL(request.url ?? "", "http://localhost").pathname;
    const respond = APIS[path];
    if (request.method !== "POST" || !respond) {
      response.writeHead(404).end();
      return;
    }
    const answer = chooseAnswer((await json(request)) as ModelRequest);
    respond(response.writeHead(200, { "content-type": "text/event-stream" }), answer);
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    stop: () => {
      server.closeAllConnections();
      server.close();
    },
  };
}
