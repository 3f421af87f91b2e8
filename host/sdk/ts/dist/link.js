// The connection to the host: JSON-RPC in frames, with every request answered once.
import { decodeFrames, encodeFrame, NOTIFICATION, REQUEST, RESPONSE } from "./frames.js";
import { members, object } from "./json-text.js";
import { RpcError } from "./plugin.js";
import { protocolStreams } from "./stdio.js";
export const VERSION = "0.1.0";
export const INVALID_REQUEST = -32600;
export const METHOD_NOT_FOUND = -32601;
export const INVALID_PARAMS = -32602;
export const INTERNAL_ERROR = -32603;
const MAX_METHOD_BYTES = 256;
// An error that is passed on as its sender wrote it.
export class RelayedError extends RpcError {
    text;
    constructor(text) {
        const { code, message } = JSON.parse(text);
        super(code, message);
        this.text = text;
    }
}
export function errorText(error) {
    if (error instanceof RelayedError)
        return error.text;
    const message = error instanceof Error ? error.message : String(error);
    const hasCode = error instanceof RpcError && Number.isSafeInteger(error.code);
    return JSON.stringify(hasCode ? { code: error.code, message, data: error.data } : { code: INTERNAL_ERROR, message });
}
export class HostLink {
    onBroken;
    open = new Set();
    lastWrite = Promise.resolve();
    constructor(onBroken) {
        this.onBroken = onBroken;
    }
    // Until $/exit, or the end of stdin. `serve` gives a result as JSON text.
    async read(serve) {
        for await (const { type, text } of decodeFrames(protocolStreams.input())) {
            const { id, method, params } = JSON.parse(text);
            if (type === NOTIFICATION && method === "$/exit")
                return "exit";
            if (type !== REQUEST)
                continue;
            if (typeof id !== "string" || typeof method !== "string")
                throw new Error("the host sent a request with no id or method");
            const paramTexts = () => members(members(text).get("params"));
            const answered = this.answer(id, serve({ id, method, params, paramTexts }));
            this.open.add(answered);
            answered.then(() => this.open.delete(answered));
        }
        return "end";
    }
    // Throws if it would be no valid message. The promise says when the host has room for more.
    notify(method, params) {
        const size = Buffer.byteLength(method);
        if (size < 1 || size > MAX_METHOD_BYTES || method.includes("\0"))
            throw new Error(`a method must be 1 to ${MAX_METHOD_BYTES} bytes without NUL`);
        if (params !== undefined && !params.startsWith("{"))
            throw new Error("params must be an object");
        return this.send(NOTIFICATION, { method: JSON.stringify(method), params });
    }
    // Every request so far has been answered, and all output has left.
    async settled() {
        await Promise.all(this.open);
        await this.lastWrite;
    }
    async answer(id, result) {
        const respond = (outcome) => this.send(RESPONSE, { id: JSON.stringify(id), ...outcome });
        try {
            respond({ result: await result });
        }
        catch (error) {
            try {
                respond({ error: errorText(error) });
            }
            catch {
                respond({ error: errorText(new Error("the handler failed, with an error that cannot be sent")) });
            }
        }
    }
    send(type, texts) {
        this.lastWrite = protocolStreams
            .write(encodeFrame(type, object({ jsonrpc: '"2.0"', ...texts })))
            .catch(this.onBroken);
        return this.lastWrite;
    }
}
