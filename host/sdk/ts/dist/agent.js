// An agent plugin: a tunnel between the host and an ACP agent, which does not read what it carries.
import { existsSync, readFileSync } from "node:fs";
import { AgentPeer } from "./agent-peer.js";
import { members, object } from "./json-text.js";
import { Lifecycle } from "./lifecycle.js";
import { errorText, INTERNAL_ERROR, INVALID_PARAMS, RelayedError, VERSION, } from "./link.js";
import { definedPlugin, RpcError } from "./plugin.js";
import { log } from "./stdio.js";
export { AgentPeer };
const CANCELLED = '{"outcome":"cancelled"}';
const MAX_OPEN_PERMISSIONS = 256;
const GIVEN_UP = new Error("the host has given up on the turn");
// The host reads `data.plugboard` as the tunnel's word on the outcome, so an agent's error that has it travels inside it.
function wrapIfReserved(error) {
    if (!(error instanceof RelayedError) || !members(members(error.text).get("data")).has("plugboard"))
        return error;
    return new RpcError(error.code, error.message, { plugboard: { agentError: error.text } });
}
// For a turn that the tunnel ends while the agent may still be at work on it.
function withUnknownOutcome(why) {
    return new RpcError(INTERNAL_ERROR, why instanceof Error ? why.message : String(why), {
        plugboard: { kind: "plugin", code: "plugin_protocol_error", outcome: "outcome_unknown" },
    });
}
function textOf(json) {
    return json?.startsWith('"') ? JSON.parse(json) : "";
}
class Tunnel {
    host;
    agent;
    turns = new Map();
    permissions = new Map();
    connected;
    ended;
    isSubscribed = false;
    permissionsAsked = 0;
    constructor(host, agent) {
        this.host = host;
        this.agent = agent;
        agent.onNotification = (method, params) => this.passOn(method, params);
        agent.onDamaged = (why) => {
            for (const turn of this.turns.values())
                turn.abort(why);
        };
        const refuse = agent.onRequest;
        agent.onRequest = async (method, params) => {
            if (method !== "session/request_permission")
                return refuse(method);
            return object({ outcome: await this.askPermission(params) });
        };
        this.connected = this.initialize();
        this.ended = new Promise((resolve) => {
            agent.onEnded = resolve;
            this.connected.catch(resolve);
        });
        this.connected.catch((error) => log("error", error.message));
    }
    async subscribe(shutdown) {
        if (this.isSubscribed)
            return "{}";
        this.isSubscribed = true;
        this.ended.then((why) => {
            if (!shutdown.aborted)
                this.host.notify("acp/ended", object({ error: errorText(why) }));
        });
        return "{}";
    }
    async connect() {
        const result = members(await this.connected);
        this.agent.checkAlive();
        return object({
            status: '"connected"',
            agentInfo: result.get("agentInfo") ?? "null",
            agentCapabilities: result.get("agentCapabilities") ?? "null",
            authMethods: result.get("authMethods"),
        });
    }
    async forward(request) {
        const texts = request.paramTexts();
        const message = members(texts.get("message"));
        const method = textOf(message.get("method"));
        const params = message.get("params");
        if (!method)
            throw new RpcError(INVALID_PARAMS, '"message.method" must be a string');
        const agentSessionId = texts.get("agentSessionId") ?? '""';
        const session = textOf(members(params).get("sessionId") ?? agentSessionId);
        const ask = () => this.connected.then(() => this.request(method, params));
        const emit = (event) => this.host.notify("acp/event", object({ agentSessionId, requestId: JSON.stringify(request.id), event: object(event) }));
        let response;
        if (method === "session/cancel") {
            response = this.cancel(session).then(() => "null");
        }
        else if (method === "initialize") {
            // A second one could tell the agent of capabilities that we do not have.
            response = this.connected;
        }
        else if (method === "session/prompt" || method === "session/load") {
            response = this.runTurn(session, ask, emit);
        }
        else {
            response = ask();
        }
        return object({ agentSessionId, response: await response });
    }
    // The turn stays open: the agent may still send updates, and only its answer ends the turn.
    async cancel(session) {
        await this.connected;
        this.sendCancel(session);
        const turn = this.turns.get(session);
        if (turn)
            turn.isCancelled = true;
        this.withdraw((permission) => permission.session === session);
        return '{"cancelled":true}';
    }
    async giveUp(session) {
        this.turns.get(session)?.abort(GIVEN_UP);
        return '{"cancelled":true}';
    }
    async answerPermission(request) {
        const texts = request.paramTexts();
        const id = textOf(texts.get("permissionId"));
        const outcome = texts.get("outcome");
        const permission = this.permissions.get(id);
        if (permission?.session !== textOf(texts.get("agentSessionId")) || !outcome?.startsWith("{"))
            throw new RpcError(INVALID_PARAMS, "no such permission request is open, or there is no outcome");
        this.permissions.delete(id);
        permission.answer(outcome);
        return "{}";
    }
    async initialize() {
        const offer = {
            protocolVersion: 1,
            clientCapabilities: {},
            clientInfo: { name: "plugboard-plugin-sdk", version: VERSION },
        };
        const result = await this.request("initialize", JSON.stringify(offer));
        const version = members(result).get("protocolVersion");
        if (version !== "1")
            throw new Error(`the agent speaks ACP version ${version}, not 1`);
        return result;
    }
    sendCancel(session) {
        this.agent.notify("session/cancel", JSON.stringify({ sessionId: session }));
    }
    request(method, params) {
        return this.agent.request(method, params).catch((error) => Promise.reject(wrapIfReserved(error)));
    }
    async runTurn(session, ask, emit) {
        // Updates name only their session, so two turns of one session could not be told apart.
        if (this.turns.has(session))
            throw new RpcError(INVALID_PARAMS, "the session has a turn open already");
        const turn = { emit, abort: () => { }, isCancelled: false };
        this.turns.set(session, turn);
        try {
            const result = await new Promise((resolve, reject) => {
                turn.abort = (why) => {
                    if (this.turns.get(session) !== turn)
                        return;
                    this.connected.then(() => this.sendCancel(session)).catch(() => { });
                    this.turns.delete(session);
                    reject(why === GIVEN_UP ? why : withUnknownOutcome(why));
                };
                ask().then(resolve, (error) => {
                    // Any error but the agent's own means that it may still be at work.
                    if (error instanceof RpcError)
                        reject(error);
                    else
                        turn.abort(error);
                });
            });
            emit({
                type: '"completed"',
                stopReason: JSON.stringify(textOf(members(result).get("stopReason")) || "end_turn"),
            });
            return result;
        }
        catch (error) {
            if (error !== GIVEN_UP)
                emit({ type: '"error"', ...Object.fromEntries(members(errorText(error))) });
            throw error;
        }
        finally {
            if (this.turns.get(session) === turn)
                this.turns.delete(session);
            this.withdraw((permission) => permission.turn === turn);
        }
    }
    async passOn(method, params) {
        const texts = members(params);
        const turn = method === "session/update" ? this.turns.get(textOf(texts.get("sessionId"))) : undefined;
        try {
            if (!turn)
                return await this.host.notify("acp/notification", object({ method: JSON.stringify(method), params }));
            if (!texts.get("update")?.startsWith("{"))
                throw new Error('a session/update has no "update" object');
            await turn.emit({ type: '"session_update"', update: texts.get("update") });
        }
        catch (error) {
            // A turn that has lost an update must not pass for a whole one.
            log("error", `a notification of the agent's cannot pass the tunnel: ${error}`);
            turn?.abort(error);
        }
    }
    askPermission(params) {
        const session = textOf(members(params).get("sessionId"));
        const turn = this.turns.get(session);
        const open = [...this.permissions.values()].filter((permission) => permission.turn === turn);
        // Outside a turn, only a host that has subscribed hears of it.
        const canAsk = turn ? !turn.isCancelled : this.isSubscribed;
        if (!canAsk || open.length >= MAX_OPEN_PERMISSIONS) {
            log("warn", `answered a permission request of session ${JSON.stringify(session)} as cancelled`);
            return CANCELLED;
        }
        // Agents reuse their ids, and a stale answer must never approve a new request.
        this.permissionsAsked += 1;
        const id = `permission-${this.permissionsAsked}`;
        const event = { type: '"permission_request"', permissionId: JSON.stringify(id), permission: params };
        if (turn) {
            turn.emit(event);
        }
        else {
            this.host.notify("acp/outside_event", object({ agentSessionId: JSON.stringify(session), event: object(event) }));
        }
        return new Promise((answer) => this.permissions.set(id, { session, turn, answer }));
    }
    withdraw(isOver) {
        for (const [id, permission] of this.permissions) {
            if (!isOver(permission))
                continue;
            this.permissions.delete(id);
            permission.answer(CANCELLED);
        }
    }
}
function agentInManifest() {
    if (!existsSync("package.json"))
        return undefined;
    // A TextDecoder drops a byte order mark, which JSON.parse would refuse.
    const text = new TextDecoder().decode(readFileSync("package.json"));
    return JSON.parse(text).ora?.agent;
}
// Starts the agent at once, serves the host, and ends the process when the host is done.
export function runAgentBootstrap() {
    const manifest = agentInManifest();
    const { agentPath = manifest?.cli ?? "opencode", agentArgs = manifest?.args ?? ["acp"] } = definedPlugin();
    const plugin = new Lifecycle();
    const agent = new AgentPeer(agentPath, agentArgs);
    const tunnel = new Tunnel(plugin.host, agent);
    plugin.subscriptions.push({ dispose: () => agent.stop() });
    plugin.onActive = () => plugin.host.notify("acp/tunnel", "{}");
    plugin.methods.set("acp/connect", () => tunnel.connect());
    plugin.methods.set("acp/forward", (request) => tunnel.forward(request));
    plugin.methods.set("acp/cancel", ({ params }) => {
        const session = String(params?.agentSessionId);
        return params?.giveUp === true ? tunnel.giveUp(session) : tunnel.cancel(session);
    });
    plugin.methods.set("acp/subscribe", () => tunnel.subscribe(plugin.shutdown.signal));
    plugin.methods.set("acp/permission", (request) => tunnel.answerPermission(request));
    return plugin.run();
}
