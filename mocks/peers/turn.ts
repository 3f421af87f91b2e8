// The mock host's /prompt.
import type { ServerResponse } from "node:http";
import { has, type Json } from "./faults.ts";
import type { Plugin } from "./plugin.ts";

export async function streamTurn(plugin: Plugin, body: Json, response: ServerResponse): Promise<void> {
  const held: string[] = [];
  let updates = 0;
  const send = (line: object): void => {
    const text = `${JSON.stringify(line)}\n`.replaceAll("\u2028", has("splits-on-line-separator") ? "\n" : "\u2028");
    if (has("buffers-stream")) held.push(text);
    else response.write(text);
  };
  const end = (error?: Json): void => {
    plugin.listeners.delete(listener);
    if (error && !has("error-as-end")) send({ type: "error", error: { code: error.code, message: error.message } });
    else if (!has("no-end-line")) send({ type: "end" });
    response.end(held.join(""));
  };
  const requestId = plugin.nextId();
  const listener = ({ requestId: id, event }: Json): void => {
    if (id !== requestId && !has("routes-by-session")) return;
    if (event.type === "permission_request" && has("drops-permissions")) return;
    if (event.type === "session_update") {
      updates += 1;
      if (updates > 1000 && has("drops-updates")) return;
    }
    if (event.type === "error") {
      end(event);
      return;
    }
    send({ type: "data", data: event });
    if (event.type === "completed") end();
  };

  response.writeHead(200, { "content-type": "application/x-ndjson" });
  plugin.listeners.add(listener);
  const params = { sessionId: body.agentSessionId, prompt: [{ type: "text", text: body.text }] };
  const { message } = await plugin.call("acp/forward", {
    agentSessionId: body.agentSessionId,
    message: { method: "session/prompt", params },
  });
  // The response ends a turn that no event has ended.
  const hangs = has(message.error?.ended ? "hangs-on-crashed-turn" : "hangs-on-refused-turn");
  if (plugin.listeners.has(listener) && !hangs) end(message.error);
}
