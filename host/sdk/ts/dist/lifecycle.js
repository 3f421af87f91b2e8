// A plugin from $/initialize to its exit, for plain plugins and agents alike.
import { HostLink, INTERNAL_ERROR, INVALID_PARAMS, INVALID_REQUEST, METHOD_NOT_FOUND, VERSION, } from "./link.js";
import { definedPlugin, RpcError, } from "./plugin.js";
import { log } from "./stdio.js";
const LAST_REQUESTS_MS = 1500; // For the requests that were open at the end of stdin.
const CLEAN_UP_MS = 3000;
const LAST_OUTPUT_MS = 1000; // For the host to take it.
// What `work` gives, or undefined if that takes longer than `ms`.
export function within(ms, work) {
    return Promise.race([work, new Promise((resolve) => setTimeout(resolve, ms))]);
}
function textAt(params, ...path) {
    const value = path.reduce((each, key) => each?.[key], params);
    return typeof value === "string" ? value : "";
}
export class Lifecycle {
    host = new HostLink((error) => this.exit(error));
    methods = new Map();
    subscriptions = [];
    // Runs once the answer to $/activate has been written.
    onActive = () => { };
    shutdown = new AbortController();
    phase = "created";
    initializeParams;
    cleaningUp;
    exiting;
    async run() {
        for (const signal of ["SIGTERM", "SIGINT", "SIGBREAK"])
            process.on(signal, () => this.exit());
        try {
            const endedBy = await this.host.read((request) => this.serve(request));
            if (endedBy === "end")
                await within(LAST_REQUESTS_MS, this.host.settled());
            return this.exit();
        }
        catch (error) {
            return this.exit(error);
        }
    }
    async serve(request) {
        const { method, params } = request;
        if (method === "$/initialize" && this.phase === "created")
            return this.initialize(params);
        if (method === "$/activate" && this.phase === "initialized")
            return this.activate();
        if (method === "$/deactivate" && this.phase !== "created")
            return this.cleanUp().then(() => "null");
        if (["$/initialize", "$/activate", "$/deactivate"].includes(method))
            throw new RpcError(INVALID_REQUEST, `${method} is out of order`);
        if (this.phase !== "running")
            throw new RpcError(INTERNAL_ERROR, `the plugin is ${this.phase}, not running`);
        const served = this.methods.get(method);
        if (served)
            return served(request);
        if (method === "ping")
            return this.ping();
        throw new RpcError(METHOD_NOT_FOUND, `method not found: ${method}`);
    }
    ping() {
        const timestamp = Date.now();
        const message = `Hello from ${textAt(this.initializeParams, "plugin", "id")}`;
        // After the response.
        setImmediate(() => this.host.notify("$/hello", JSON.stringify({ message, timestamp })));
        return JSON.stringify({ pong: true, timestamp });
    }
    initialize(params) {
        if (params?.wireVersion !== 1)
            throw new RpcError(INVALID_PARAMS, "this plugin speaks only wireVersion 1");
        this.phase = "initialized";
        this.initializeParams = params;
        return JSON.stringify({
            wireVersion: 1,
            runtimeVersion: VERSION,
            sessionId: params.sessionId,
            plugin: params.plugin,
        });
    }
    // The host hears that the plugin is active only once it is, and hears of a failure.
    async activate() {
        this.phase = "activating";
        try {
            await definedPlugin().activate?.(this.context());
        }
        catch (error) {
            if (!this.cleaningUp)
                this.phase = "initialized";
            throw error;
        }
        if (!this.cleaningUp)
            this.phase = "running";
        setImmediate(this.onActive);
        return '{"providers":[]}';
    }
    context() {
        const logger = (level) => (message) => log(level, message);
        return {
            extensionId: textAt(this.initializeParams, "plugin", "id"),
            extensionPath: textAt(this.initializeParams, "paths", "extensionPath"),
            storagePath: textAt(this.initializeParams, "paths", "storagePath"),
            sessionId: textAt(this.initializeParams, "sessionId"),
            logger: { debug: logger("debug"), info: logger("info"), warn: logger("warn"), error: logger("error") },
            subscriptions: {
                add: (disposable) => {
                    this.subscriptions.push(disposable);
                    return disposable;
                },
            },
            shutdownSignal: this.shutdown.signal,
            registerHandler: (method, handler) => {
                if (method.startsWith("$/"))
                    throw new Error(`${method} belongs to the lifecycle`);
                this.methods.set(method, async ({ params }) => JSON.stringify(await handler(params)) ?? "null");
            },
            notify: (method, params) => void this.host.notify(method, JSON.stringify(params)),
        };
    }
    cleanUp() {
        const steps = this.subscriptions.map((each) => () => each.dispose());
        if (this.phase === "running")
            steps.push(() => definedPlugin().deactivate?.());
        this.phase = "deactivated";
        this.cleaningUp ??= (async () => {
            this.shutdown.abort();
            for (const step of steps.reverse()) {
                // One that fails must not keep the others from running.
                await Promise.resolve()
                    .then(step)
                    .catch((error) => log("error", `while deactivating: ${error}`));
            }
        })();
        return this.cleaningUp;
    }
    exit(error) {
        this.exiting ??= (async () => {
            if (error)
                log("error", String(error));
            await within(CLEAN_UP_MS, this.cleanUp());
            await within(LAST_OUTPUT_MS, this.host.settled());
            return process.exit(error ? 1 : 0);
        })();
        return this.exiting;
    }
}
