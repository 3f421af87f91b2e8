import { spawn } from "node:child_process";
import { members, object } from "./json-text.js";
import { within } from "./lifecycle.js";
import { errorText, INTERNAL_ERROR, METHOD_NOT_FOUND, RelayedError } from "./link.js";
import { RpcError } from "./plugin.js";
import { log } from "./stdio.js";
const MAX_LINE_BYTES = 32 * 1024 * 1024;
const STOP_STAGE_MS = 500;
// How much of the agent's stderr is kept, and how much of that a failure quotes.
const KEPT_LOG_CHARACTERS = 1000;
const QUOTED_LOG_LINES = 5;
const LINE_FEED = 0x0a;
// From the "error" of a response that has no result.
function errorFrom(text = "null") {
    const { code, message } = JSON.parse(text) ?? {};
    if (Number.isInteger(code) && typeof message === "string")
        return new RelayedError(text);
    return new Error("the agent's response is not valid");
}
// An ACP agent as a child process. Params and results are JSON text, so that they pass through unchanged.
export class AgentPeer {
    program;
    // What the agent sends of its own accord. While a notification's promise is open, the agent is not read.
    onNotification = () => { };
    onRequest = async (method) => {
        throw new RpcError(METHOD_NOT_FOUND, `method not found: ${method}`);
    };
    // A line that was meant as an update, or as a message, and is not valid.
    onDamaged = () => { };
    // Once, when it has ended, for whatever reason.
    onEnded = () => { };
    child;
    exited;
    open = new Map();
    requests = 0;
    lastLog = "";
    failure;
    constructor(program, args) {
        this.program = program;
        this.child = spawn(program, args);
        this.exited = new Promise((resolve) => {
            this.child.on("error", (error) => resolve(`cannot be started: ${error.message}`));
            this.child.on("exit", (code, signal) => resolve(signal ? `was killed by ${signal}` : `exited with status ${code}`));
        });
        this.child.stdin.on("error", () => { });
        this.child.stderr.on("data", (bytes) => {
            process.stderr.write(bytes);
            this.lastLog = (this.lastLog + bytes).slice(-KEPT_LOG_CHARACTERS);
        });
        const reading = this.read().catch((error) => {
            // With no pid it never started, and `exited` has the reason.
            if (this.child.pid)
                this.fail(`broke the protocol: ${error.message}`);
        });
        const logged = new Promise((resolve) => this.child.stderr.on("close", resolve));
        // What it wrote before its exit is delivered, but a child of its own may keep the pipes open.
        this.exited.then((how) => within(STOP_STAGE_MS, Promise.all([reading, logged])).then(() => this.fail(how)));
        // An exit explains more than the end of stdout does, so it gets the time to be reported first.
        reading.then(() => setTimeout(() => this.fail("closed its stdout"), STOP_STAGE_MS * 3));
    }
    // Rejects with the agent's own error, or with why there will be no answer.
    request(method, params) {
        if (this.failure)
            return Promise.reject(this.failure);
        this.requests += 1;
        const id = String(this.requests);
        this.send({ id, method: JSON.stringify(method), params });
        return new Promise((resolve, reject) => this.open.set(id, { resolve, reject }));
    }
    notify(method, params) {
        this.checkAlive();
        this.send({ method: JSON.stringify(method), params });
    }
    // Throws if the agent has ended.
    checkAlive() {
        if (this.failure)
            throw this.failure;
    }
    async stop() {
        for (const stage of [() => this.child.stdin.end(), () => this.child.kill(), () => this.child.kill("SIGKILL")]) {
            stage();
            if (await within(STOP_STAGE_MS, this.exited))
                break;
        }
        this.fail("was stopped");
    }
    // Outside strings, which cannot hold them, line ends are only white space.
    send(texts) {
        this.child.stdin.write(`${object({ jsonrpc: '"2.0"', ...texts }).replace(/[\r\n]/g, " ")}\n`);
    }
    fail(how) {
        if (this.failure)
            return;
        const lastLines = this.lastLog.trim().split("\n").slice(-QUOTED_LOG_LINES).join(" | ");
        const quotedLog = lastLines ? `; its last stderr lines: ${lastLines}` : "";
        this.failure = new RpcError(INTERNAL_ERROR, `the agent ${JSON.stringify(this.program)} ${how}${quotedLog}`, {
            plugboard: { kind: "plugin", code: "plugin_eof", outcome: "outcome_unknown" },
        });
        for (const { reject } of this.open.values())
            reject(this.failure);
        this.open.clear();
        this.onEnded(this.failure);
    }
    async read() {
        let pieces = [];
        let held = 0;
        for await (let bytes of this.child.stdout) {
            for (let end = bytes.indexOf(LINE_FEED); end >= 0; end = bytes.indexOf(LINE_FEED)) {
                await this.take(Buffer.concat([...pieces, bytes.subarray(0, end)]));
                pieces = [];
                held = 0;
                bytes = bytes.subarray(end + 1);
            }
            pieces.push(bytes);
            held += bytes.length;
            if (held > MAX_LINE_BYTES)
                throw new Error(`a line is over ${MAX_LINE_BYTES} bytes`);
        }
        await this.take(Buffer.concat(pieces));
    }
    async take(line) {
        let message;
        try {
            const text = new TextDecoder("utf-8", { fatal: true }).decode(line);
            if (!text.trim())
                return;
            JSON.parse(text); // Only to throw: `members` takes nothing but valid JSON.
            message = members(text);
        }
        catch (error) {
            return this.skip(line.toString(), new Error(`the agent sent a damaged message: ${error}`));
        }
        const [id, method, params] = ["id", "method", "params"].map((key) => message.get(key));
        if (method === undefined)
            return this.settle(id ?? "", message);
        const name = String(JSON.parse(method));
        if (id === undefined) {
            await this.onNotification(name, params);
            return;
        }
        this.onRequest(name, params).then((result) => this.send({ id, result }), (error) => this.send({ id, error: errorText(error) }));
    }
    // Its caller gets to act on the answer before the next line is read, which keeps the agent's order.
    async settle(id, response) {
        const result = response.get("result");
        const request = this.open.get(id);
        this.open.delete(id);
        if (result !== undefined)
            request?.resolve(result);
        else
            request?.reject(errorFrom(response.get("error")));
        await new Promise(setImmediate);
    }
    // A line that looks like a damaged update or response fails what waits for it. Any other is only logged.
    skip(line, why) {
        log("warn", `skipped a line of the agent's stdout: ${line.slice(0, 200)}`);
        if (!line.startsWith("{") || !line.includes('"jsonrpc"'))
            return;
        if (line.includes('"session/update"'))
            this.onDamaged(why);
        const id = line.includes('"method"') ? "" : (/"id":\s*(\d+)/.exec(line)?.[1] ?? "");
        this.open.get(id)?.reject(why);
        this.open.delete(id);
    }
}
