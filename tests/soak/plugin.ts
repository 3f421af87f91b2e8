// One plugin of a soak, as its clients see it.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Answer, Server } from "./server.ts";

export const KINDS = ["ora-ipc", "ora", "webcodex", "executa", "acp", "mcp", "tunnel"] as const;
export type Kind = (typeof KINDS)[number];

const ECHO = { reply: { text: `\${params.text}` } };
const PROGRESS = { deliver: "@progress", with: { progress: 1, message: `\${params.text}` } };
const STEPS = {
  say: [ECHO],
  hang: ["hang"],
  late: [{ delay: 1.2 }, ECHO],
  garbage: [{ raw: { hex: "ff fe 00 7b 22 0a" } }, ECHO],
  twice: [{ damage: { copies: 2 } }, ECHO],
  crash: ["leave-child", { exit: 3 }],
};
export type Method = keyof typeof STEPS;

export class Plugin {
  // A spared plugin gets no fault, so none of its calls may fail.
  constructor(
    readonly id: string,
    readonly kind: Kind,
    readonly isSpared: boolean,
  ) {}

  get hasTools(): boolean {
    return this.kind === "webcodex" || this.kind === "executa" || this.kind === "mcp";
  }

  install(dataFolder: string): void {
    const folder = join(dataFolder, "plugins", this.id);
    const handlers = Object.entries(this.kind === "mcp" ? { ...STEPS, say: [PROGRESS, ECHO] } : STEPS);
    const script = this.hasTools
      ? { tools: handlers.map(([name, steps]) => ({ name, description: name, do: steps })) }
      : { on: handlers.map(([method, steps]) => ({ method, do: steps })) };
    const isTunnel = this.kind === "tunnel";
    const mock = ["plugboard-mock", isTunnel ? "acp" : this.kind, join(folder, "script.json")];
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "script.json"), JSON.stringify(script));
    writeFileSync(
      join(folder, "plugboard.toml"),
      `id = "${this.id}"
dialect = "${isTunnel ? "ora-ipc" : this.kind}"
kind = "${this.hasTools ? "workbench" : "agent"}"
command = ${JSON.stringify(isTunnel ? ["plugboard-tunnel", "--", ...mock] : mock)}
timeouts = {call = ${this.isSpared ? 60 : 1}}
${this.kind === "ora" || this.kind === "executa" ? "restart = {max = 2, delay = 0.01}" : ""}
`,
    );
  }
}

// One that has an instance of its own behind the REST API.
export class HostedPlugin extends Plugin {
  private instance = "";
  private session = "";
  private replacement?: Promise<void>;
  isPrompting = false;

  constructor(
    private readonly server: Server,
    id: string,
    kind: Kind,
    isSpared: boolean,
  ) {
    super(id, kind, isSpared);
  }

  async start(): Promise<void> {
    const started = await this.server.request("/api/plugins", { id: this.id });
    if (started.status !== 200) throw new Error(`${this.id} did not start: ${started.text}`);
    this.instance = JSON.parse(started.text).instanceId;
    this.session = "";
  }

  // As an operator would, in one of the two ways. Other calls go on meanwhile.
  replace(byReload: boolean): Promise<void> {
    const work = async (): Promise<void> => {
      if (byReload && (await this.server.request("/api/plugins/reload", { id: this.id })).status === 200) return;
      await this.server.request(this.path("stop"), {});
      await this.start();
    };
    this.replacement ??= work().finally(() => {
      this.replacement = undefined;
    });
    return this.replacement;
  }

  path(route: string): string {
    return `/api/plugins/${this.instance}/${route}`;
  }

  requestFor(method: Method, text: string): [string, object] {
    if (this.hasTools) return [this.path("call"), { tool: method, arguments: { text } }];
    if (this.kind === "acp" || this.kind === "tunnel")
      return [this.path("forward"), { message: { method, params: { text } } }];
    return [this.path("invoke"), { method, params: { text } }];
  }

  // What the plugin says it was sent.
  echoIn(answer: Answer): unknown {
    const { result } = JSON.parse(answer.text);
    return (result.structuredContent ?? result.data ?? result.response ?? result).text;
  }

  async prompt(text: string, send: (path: string, body: object) => Promise<Answer>): Promise<Answer> {
    if (!this.session) {
      const message = { method: "session/new", params: { cwd: "/", mcpServers: [] } };
      const opened = await send(this.path("forward"), { message });
      if (opened.status !== 200) return opened;
      this.session = JSON.parse(opened.text).result.response.sessionId;
    }
    const answer = await send(this.path("prompt"), { agentSessionId: this.session, text });
    // The mock agent keeps a session's history, so none is used for long.
    if (!answer.text.includes('"completed"') || text.includes("0:")) this.session = "";
    return answer;
  }

  async pid(): Promise<number | undefined> {
    const { running } = JSON.parse((await this.server.request("/api/plugins")).text);
    return running.find((entry: { instanceId: string }) => entry.instanceId === this.instance)?.pid;
  }
}
