// Runs a shell's commands, as a reader of the manual does in a terminal.
import { type ChildProcess, spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";

export class Terminal {
  // Both streams, in the order in which they were written.
  output = "";
  readonly status: Promise<number | null>;
  readonly #shell: ChildProcess;
  readonly #changes = new EventEmitter();
  #hasEnded = false;

  // It stops at the first command that fails.
  constructor(commands: string, folder: string, environment: NodeJS.ProcessEnv) {
    // With a process group of its own, which is what Ctrl-C reaches.
    this.#shell = spawn("bash", ["-e", "-o", "pipefail", "-c", `exec 2>&1\n${commands}`], {
      cwd: folder,
      env: environment,
      detached: true,
      stdio: ["ignore", "pipe", "inherit"],
    });
    this.#shell.stdout?.setEncoding("utf8").on("data", (text: string) => {
      this.output += text;
      this.#changes.emit("change");
    });
    this.status = once(this.#shell, "close").then(([status]) => {
      this.#hasEnded = true;
      this.#changes.emit("change");
      return status;
    });
  }

  get hasEnded(): boolean {
    return this.#hasEnded;
  }

  // It also returns if the commands end first.
  async waitForOutput(isEnough: (output: string) => boolean): Promise<void> {
    while (!this.#hasEnded && !isEnough(this.output)) await once(this.#changes, "change");
  }

  async pressCtrlC(): Promise<void> {
    if (!this.#hasEnded && this.#shell.pid) process.kill(-this.#shell.pid, "SIGINT");
    await this.status;
  }
}
