// JSON-RPC 2.0 on stdio, one message a line. Requests may overlap.
import { members, object } from "../json-text.js";
import { RpcError } from "../plugin.js";
import { protocolStreams } from "../stdio.js";
import { isObject } from "./definition.js";
const PARSE_ERROR = -32700;
export const INVALID_REQUEST = -32600;
export const METHOD_NOT_FOUND = -32601;
export const INVALID_PARAMS = -32602;
const INTERNAL_ERROR = -32603;
// The member `name`, which must be an object. An absent one counts as empty.
export function objectIn(params, name) {
    const value = params[name] ?? {};
    if (!isObject(value))
        throw new RpcError(INVALID_PARAMS, `${name} must be an object`);
    return value;
}
// Many hosts refuse half a surrogate pair, as in a text that was cut inside an emoji.
function stringify(value) {
    const wellFormed = (_key, part) => typeof part === "string" ? part.replace(/\p{Surrogate}/gu, "\ufffd") : part;
    return JSON.stringify(value, wellFormed);
}
// `id` is JSON text.
function encode(id, outcome, value) {
    return `${object({ jsonrpc: '"2.0"', id, [outcome]: stringify(value) })}\n`;
}
function encodeError(id, code, message, data) {
    return encode(id, "error", { code, message, data });
}
async function run(id, handler, request) {
    try {
        return encode(id, "result", await handler(objectIn(request, "params")));
    }
    catch (error) {
        if (error instanceof RpcError)
            return encodeError(id, error.code, error.message, error.data);
        // Its message may be long, or hold a secret, so only the log gets it.
        console.error(error);
        return encodeError(id, INTERNAL_ERROR, error instanceof Error ? error.name : "Error");
    }
}
async function answerBatch(requests, connection) {
    const inner = { ...connection, takesBatches: () => false };
    const all = await Promise.all(requests.map((request) => answer(JSON.stringify(request), inner)));
    const responses = all.filter((response) => response !== "").map((response) => response.trimEnd());
    return responses.length === 0 ? "" : `[${responses.join(",")}]\n`;
}
// Empty for a notification, a response, or a request that was cancelled.
async function answer(line, connection) {
    const { methods, cancelMethod, takesBatches, awaited } = connection;
    let request;
    try {
        request = JSON.parse(line);
    }
    catch {
        return encodeError("null", PARSE_ERROR, "the line is not JSON");
    }
    if (Array.isArray(request) && request.length > 0 && takesBatches?.())
        return answerBatch(request, connection);
    if (!isObject(request))
        return encodeError("null", INVALID_REQUEST, "a request must be an object");
    if (cancelMethod && request.method === cancelMethod && isObject(request.params))
        awaited.delete(request.params.requestId);
    if (!("id" in request) || "result" in request || "error" in request)
        return "";
    const { jsonrpc, method } = request;
    if (typeof request.id !== "string" && typeof request.id !== "number")
        return encodeError("null", INVALID_REQUEST, "an id is a number or a string");
    // As the host wrote it, since JSON.parse rounds a large integer.
    const id = members(line).get("id") ?? "null";
    if (jsonrpc !== "2.0" || typeof method !== "string")
        return encodeError(id, INVALID_REQUEST, "not a JSON-RPC 2.0 request");
    const handler = Object.hasOwn(methods, method) ? methods[method] : undefined;
    if (!handler)
        return encodeError(id, METHOD_NOT_FOUND, "there is no such method");
    awaited.add(request.id);
    const response = await run(id, handler, request);
    const isStillAwaited = awaited.delete(request.id);
    return isStillAwaited || !cancelMethod ? response : "";
}
// Not node:readline, which also ends a line at U+2028.
async function* readLines() {
    let rest = "";
    for await (const text of protocolStreams.input().setEncoding("utf8")) {
        const [first = "", ...others] = text.split("\n");
        const lines = [rest + first, ...others];
        rest = lines.pop() ?? "";
        yield* lines;
    }
    yield rest;
}
// Until stdin has ended and every request has been answered.
export async function serveLines(service) {
    const connection = { ...service, awaited: new Set() };
    const open = new Set();
    for await (const line of readLines()) {
        if (line.trim() === "")
            continue;
        const answered = answer(line, connection)
            .then((response) => protocolStreams.write(Buffer.from(response)))
            .then(() => open.delete(answered));
        open.add(answered);
    }
    await Promise.all(open);
}
