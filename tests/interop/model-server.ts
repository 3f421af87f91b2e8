// A stand-in for a model, in the two streaming APIs that the agents speak. What it does depends on the prompt.
import { createServer, type Server, type ServerResponse } from "node:http";
import { json } from "node:stream/consumers";

export const GREETING = ["Hello ", "from the ", "stand-in."];

interface ModelRequest {
  system?: unknown;
  tools?: unknown[];
  messages?: { role: string; content: unknown }[];
}

type Answer = { text: string[]; endless?: boolean } | { tool: string; input: object };

function chooseAnswer(request: ModelRequest): Answer {
  // Requests without tools are the agent's own errands, such as naming the session.
  if (!request.tools?.length) return { text: ["A title"] };
  const last = request.messages?.filter((message) => message.role === "user" || message.role === "tool").at(-1);
  const content = JSON.stringify(last?.content ?? "");
  if (last?.role === "tool" || content.includes('"tool_result"')) return { text: ["Done."] };
  const file = /Create the file ([\w-]+)/.exec(content)?.[1];
  if (file) return { tool: "Bash", input: { command: `touch ${file}`, description: "Create it" } };
  // The rest are the checker's prompts. The two agents name a file's path differently.
  const path = /to the new file (\S+)/.exec(content)?.[1];
  if (path) return { tool: "Write", input: { [request.system ? "file_path" : "filePath"]: path, content: "hello" } };
  return {
    text: GREETING,
    endless: /Talk without end|Count from 1/.test(content) && !content.includes("Reply with one"),
  };
}

function answerAsOpenAi(response: ServerResponse, answer: Answer): void {
  const send = (delta: object, reason: string | null = null): void => {
    const chunk = { id: "c", object: "chat.completion.chunk", choices: [{ index: 0, delta, finish_reason: reason }] };
    response.write(`data: ${JSON.stringify(chunk)}\n\n`);
  };
  if ("tool" in answer) {
    const call = { name: answer.tool.toLowerCase(), arguments: JSON.stringify(answer.input) };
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
  const send = (type: string, fields: object = {}): void => {
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  };
  const usage = { input_tokens: 1, output_tokens: 1 };
  const id = `msg_${crypto.randomUUID()}`;
  send("message_start", { message: { id, type: "message", role: "assistant", model: "m", content: [], usage } });
  if ("tool" in answer) {
    const input = JSON.stringify(answer.input);
    send("content_block_start", { index: 0, content_block: { type: "tool_use", id, name: answer.tool, input: {} } });
    send("content_block_delta", { index: 0, delta: { type: "input_json_delta", partial_json: input } });
  } else {
    send("content_block_start", { index: 0, content_block: { type: "text", text: "" } });
    for (const text of answer.text) send("content_block_delta", { index: 0, delta: { type: "text_delta", text } });
    if (answer.endless) return;
  }
  send("content_block_stop", { index: 0 });
  send("message_delta", { delta: { stop_reason: "tool" in answer ? "tool_use" : "end_turn" }, usage });
  send("message_stop");
  response.end();
}

export async function startModelServer(): Promise<Server> {
  const server = createServer(async (request, response) => {
    const path = new URL(request.url ?? "", "http://localhost").pathname;
    const respond = { "/v1/chat/completions": answerAsOpenAi, "/v1/messages": answerAsAnthropic }[path];
    if (request.method !== "POST" || !respond) {
      response.writeHead(404).end();
      return;
    }
    const answer = chooseAnswer((await json(request)) as ModelRequest);
    respond(response.writeHead(200, { "content-type": "text/event-stream" }), answer);
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  return server;
}
