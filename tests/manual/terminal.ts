// Runs a shell's commands, as a reader of the manual does in a terminal.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";

// Only a test that is failing waits this long.
const PATIENCE_MS = 10 * 60 * 1000;

// Each shell leads a process group of its own, which would outlive this program.
const runningGroups = new Set<number>();
process.on("exit", () => {
  for (const group of runningGroups) process.kill(-group, "SIGKILL");
});
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

export class Terminal {
  // Both streams, in the order in which they were written.
  output = "";
  readonly status: Promise<number | null>;
  readonly #changes = new EventEmitter();
  readonly #group: number;

  // It stops at the first command that fails.
  constructor(commands: string, folder: string, environment: NodeJS.ProcessEnv) {
    // With a process group of its own, which is what Ctrl-C reaches.
    const shell = spawn("bash", ["-e", "-o", "pipefail", "-c", `exec 2>&1\n${commands}`], {
      cwd: folder,
      env: environment,
      detached: true,
      stdio: ["ignore", "pipe", "inherit"],
    });
    shell.stdout.setEncoding("utf8").on("data", (text: string) => {
      this.output += text;
      this.#changes.emit("change");
    });
    const group = shell.pid;
    assert.ok(group, "bash could not be started");
    this.#group = group;
    runningGroups.add(group);
    const deadline = setTimeout(() => {
      console.error(`Giving up on:\n${commands}\nafter this output:\n${this.output}`);
      process.exit(1);
    }, PATIENCE_MS);
    this.status = once(shell, "close").then(([status]) => {
      clearTimeout(deadline);
      runningGroups.delete(group);
      this.#changes.emit("change");
      return status;
    });
  }

  get hasEnded(): boolean {
    return !runningGroups.has(this.#group);
  }

  // It also returns if the commands end first.
  async waitForOutput(isEnough: (output: string) => boolean): Promise<void> {
    while (!this.hasEnded && !isEnough(this.output)) await once(this.#changes, "change");
  }

  async pressCtrlC(): Promise<void> {
    if (!this.hasEnded) process.kill(-this.#group, "SIGINT");
    await this.status;
  }
}
