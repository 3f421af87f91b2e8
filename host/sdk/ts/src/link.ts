// The connection to the host: JSON-RPC in frames, with every request answered once.
import { decodeFrames, encodeFrame, NOTIFICATION, REQUEST, RESPONSE } from "./frames.ts";
import { members, object } from "./json-text.ts";
import { type Params, RpcError } from "./plugin.ts";
import { protocolStreams } from "./stdio.ts";

export const VERSION = "0.1.0";
export const INVALID_REQUEST = -32600;
export const METHOD_NOT_FOUND = -32601;
export const INVALID_PARAMS = -32602;
export const INTERNAL_ERROR = -32603;
const MAX_METHOD_BYTES = 256;

export interface Request {
  id: string;
  method: string;
  params: Params;
  // The same, as the host wrote them.
  paramTexts(): Map<string, string>;
}

// An error that is passed on as its sender wrote it.
export class RelayedError extends RpcError {
  constructor(readonly text: string) {
    const { code, message } = JSON.parse(text) as { code: number; message: string };
    super(code, message);
  }
}

export function errorText(error: unknown): string {
  if (error instanceof RelayedError) return error.text;
  const message = error instanceof Error ? error.message : String(error);
  const hasCode = error instanceof RpcError && Number.isSafeInteger(error.code);
  return JSON.stringify(hasCode ? { code: error.code, message, data: error.data } : { code: INTERNAL_ERROR, message });
}

export class HostLink {
  private readonly open = new Set<Promise<void>>();
  private lastWrite: Promise<void> = Promise.resolve();

  constructor(private readonly onBroken: (error: unknown) => void) {}

  // Until $/exit, or the end of stdin. `serve` gives a result as JSON text.
  async read(serve: (request: Request) => Promise<string>): Promise<"exit" | "end"> {
    for await (const { type, text } of decodeFrames(protocolStreams.input())) {
      const { id, method, params } = JSON.parse(text) as Partial<Request>;
      if (type === NOTIFICATION && method === "$/exit") return "exit";
      if (type !== REQUEST) continue;
      if (typeof id !== "string" || typeof method !== "string")
        throw new Error("the host sent a request with no id or method");
      const paramTexts = (): Map<string, string> => members(members(text).get("params"));
      const answered = this.answer(id, serve({ id, method, params, paramTexts }));
      this.open.add(answered);
      answered.then(() => this.open.delete(answered));
    }
    return "end";
  }

  // Throws if it would be no valid message. The promise says when the host has room for more.
  notify(method: string, params?: string): Promise<void> {
    const size = Buffer.byteLength(method);
    if (size < 1 || size > MAX_METHOD_BYTES || method.includes("\0"))
      throw new Error(`a method must be 1 to ${MAX_METHOD_BYTES} bytes without NUL`);
    if (params !== undefined && !params.startsWith("{")) throw new Error("params must be an object");
    return this.send(NOTIFICATION, { method: JSON.stringify(method), params });
  }

  // Every request so far has been answered, and all output has left.
  async settled(): Promise<void> {
    await Promise.all(this.open);
    await this.lastWrite;
  }

  private async answer(id: string, result: Promise<string>): Promise<void> {
    const respond = (outcome: Record<string, string>): unknown =>
      this.send(RESPONSE, { id: JSON.stringify(id), ...outcome });
    try {
      respond({ result: await result });
    } catch (error) {
      try {
        respond({ error: errorText(error) });
      } catch {
        respond({ error: errorText(new Error("the handler failed, with an error that cannot be sent")) });
      }
    }
  }

  private send(type: number, texts: Record<string, string | undefined>): Promise<void> {
    this.lastWrite = protocolStreams
      .write(encodeFrame(type, object({ jsonrpc: '"2.0"', ...texts })))
      .catch(this.onBroken);
    return this.lastWrite;
  }
}
