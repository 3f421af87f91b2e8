// The clients of a soak. They check each reply against its request, and now and then cause a fault.
import type { HostedPlugin, Method } from "./plugin.ts";
import type { Random } from "./random.ts";
import type { Answer, Server } from "./server.ts";

const FAULTS = ["kill", "freeze", "hang", "late", "garbage", "twice", "crash", "disconnect", "half-request"] as const;
export const OUTCOMES = ["completed", "not_started", "outcome_unknown"];

export function countOne(counts: Record<string, number>, name: string): void {
  counts[name] = (counts[name] ?? 0) + 1;
}

export class Load {
  readonly problems: string[] = [];
  readonly outcomes: Record<string, number> = {};
  readonly faults: Record<string, number> = {};
  // Those that reached an instance and were answered, and those whose client hung up.
  calls = 0;
  abandoned = 0;
  private serial = 0;

  constructor(
    private readonly server: Server,
    private readonly plugins: HostedPlugin[],
    private readonly callsPerFault: number,
    private readonly random: Random,
  ) {}

  async step(): Promise<void> {
    const plugin = this.random.pick(this.plugins);
    try {
      if (this.random.oneIn(this.callsPerFault))
        await this.causeFault(this.random.pick(this.plugins.filter((it) => !it.isSpared)));
      else if (!plugin.hasTools && !plugin.isPrompting && this.random.oneIn(50)) await this.prompt(plugin);
      else await this.call(plugin, "say");
    } catch (error) {
      this.problems.push(`a request was lost, or its answer was unreadable: ${error}`);
    }
  }

  countFault(name: string): void {
    countOne(this.faults, name);
  }

  // No two are alike, and a few need several reads. All are small enough to pass when memory is short.
  private newText(): string {
    return `${++this.serial}:${"é界x".repeat(this.random.oneIn(500) ? 4000 : this.random.below(30))}`;
  }

  private async send(path: string, body: object): Promise<Answer> {
    const answer = await this.server.request(path, body);
    if (answer.status !== 404) this.calls++;
    return answer;
  }

  private async call(plugin: HostedPlugin, method: Method): Promise<void> {
    const text = this.newText();
    const answer = await this.send(...plugin.requestFor(method, text));
    if (answer.status !== 200) return this.judgeFailure(plugin, JSON.parse(answer.text).error);
    this.judgeEcho(plugin, text, plugin.echoIn(answer));
  }

  private async prompt(plugin: HostedPlugin): Promise<void> {
    const text = this.newText();
    plugin.isPrompting = true;
    const answer = await plugin.prompt(text, (path, body) => this.send(path, body));
    plugin.isPrompting = false;
    const lines = answer.text
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    if (lines.filter((line) => line.error || line.type === "end").length !== 1)
      this.problems.push(`${plugin.id}: a turn did not end exactly once: ${answer.text.slice(-300)}`);
    if (lines.at(-1).error) return this.judgeFailure(plugin, lines.at(-1).error);
    const chunks = lines.filter((line) => line.data?.update?.sessionUpdate === "agent_message_chunk");
    this.judgeEcho(plugin, `You said: ${text}`, chunks.map((line) => line.data.update.content.text).join(""));
  }

  private judgeEcho(plugin: HostedPlugin, sent: string, echoed: unknown): void {
    countOne(this.outcomes, "ok");
    if (echoed !== sent) this.problems.push(`${plugin.id}: ${sent.slice(0, 40)} got ${String(echoed).slice(0, 40)}`);
  }

  private async judgeFailure(
    plugin: HostedPlugin,
    error: { code: string; reason?: string; outcome: string },
  ): Promise<void> {
    const code = error.reason ?? error.code;
    const name = `${code} ${error.outcome}`;
    countOne(this.outcomes, name);
    // Its dialect allows one call at a time.
    if (plugin.kind === "webcodex" && name === "plugin_provider_busy not_started") return;
    if (plugin.isSpared || (!OUTCOMES.includes(error.outcome) && code !== "instance_not_found"))
      this.problems.push(`${plugin.id}: ${JSON.stringify(error)}`);
    if (code !== "instance_not_found" && code !== "plugin_manager_stopping") await plugin.replace(this.random.oneIn(2));
  }

  private async causeFault(plugin: HostedPlugin): Promise<void> {
    const fault = this.random.pick(FAULTS);
    if (fault === "kill" || fault === "freeze") {
      const pid = await plugin.pid();
      if (!pid || !this.server.signalChild(pid, fault === "kill" ? "SIGKILL" : "SIGSTOP")) return;
    } else if (fault === "disconnect") {
      this.abandoned++;
      await this.server.abandon(...plugin.requestFor("late", this.newText()), 0);
    } else if (fault === "half-request") {
      await this.server.abandon(...plugin.requestFor("say", this.newText()), 1 + this.random.below(40));
    } else {
      await this.call(plugin, fault);
    }
    this.countFault(fault);
  }
}
