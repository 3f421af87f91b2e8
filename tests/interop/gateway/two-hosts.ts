// Two hosts behind nginx, with the manual's configuration.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { blocksInManual, Host, newFolder, TOKEN } from "./setup.ts";

const URL_OF_PROXY = "http://127.0.0.1:8080/mcp";

// Gives the function that stops it.
async function startProxy(hosts: Host[]): Promise<() => Promise<void>> {
  const folder = newFolder();
  const [site = ""] = blocksInManual("## More than one machine", "nginx");
  const ours = site.replace(/192\.0\.2\.(\d):32578/g, (_, number) => `127.0.0.1:${hosts[number - 1]?.port}`);
  const buffers = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((use) => `${use}_temp_path ${folder};`);
  writeFileSync(
    join(folder, "nginx.conf"),
    `daemon off; user root; pid ${folder}/pid; error_log stderr notice; events {}
     http { access_log off; ${buffers.join(" ")} ${ours} }`,
  );
  const nginx = spawn("nginx", ["-e", "stderr", "-c", join(folder, "nginx.conf")], {
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exited = once(nginx, "exit");
  const said: string[] = [];
  await new Promise<void>((listening, failed) => {
    createInterface({ input: nginx.stderr })
      .on("line", (line) => (line.includes("start worker process") ? listening() : said.push(line)))
      .on("close", () => failed(new Error(said.join("\n"))));
  });
  return async () => {
    nginx.kill();
    await exited;
  };
}

// An official client in a process of its own, which makes a call whenever it is told to.
class Caller {
  private readonly child;
  private readonly lines;

  constructor(folder: string, era: string) {
    const args = [join(folder, "caller.mjs"), era, URL_OF_PROXY, TOKEN];
    this.child = spawn("node", args, { stdio: ["pipe", "pipe", "inherit"] });
    this.lines = createInterface({ input: this.child.stdout })[Symbol.asyncIterator]();
  }

  // For each call, the id of the plugin's process, or else the error.
  async call(times: number): Promise<string[]> {
    const answers = [];
    while (answers.length < times) {
      this.child.stdin.write("shop__greet\n");
      answers.push((await this.lines.next()).value);
    }
    return answers;
  }

  end(): void {
    this.child.stdin.end();
  }
}

function processesIn(answers: string[]): string[] {
  for (const answer of answers) assert.match(answer, /^\d+$/);
  return [...new Set(answers)];
}

async function hostOf(pid: string, hosts: Host[]): Promise<Host> {
  for (const host of hosts) {
    const listed = await fetch(new URL("/api/plugins", host.url), { headers: { Authorization: `Bearer ${TOKEN}` } });
    const { running } = (await listed.json()) as { running: { pid: number }[] };
    if (running.some((instance) => String(instance.pid) === pid)) return host;
  }
  return assert.fail(`no host has the process ${pid}`);
}

export async function surviveKill(folder: string, data: string): Promise<void> {
  const options = ["--data-dir", data, "--token", TOKEN];
  const hosts = [await Host.start(options), await Host.start(options)];
  const callers = [new Caller(folder, "modern"), new Caller(folder, "legacy"), new Caller(folder, "legacy")] as const;
  const [modern, legacy, laterLegacy] = callers;
  let stopProxy = async (): Promise<void> => {};
  try {
    stopProxy = await startProxy(hosts);
    const both = processesIn(await modern.call(20));
    assert.equal(both.length, 2);
    const [doomed = "", ...others] = processesIn(await legacy.call(20));
    assert.deepEqual(others, []);

    await (await hostOf(doomed, hosts)).stop("SIGKILL");
    const survivor = both.filter((pid) => pid !== doomed);
    assert.deepEqual(processesIn(await modern.call(20)), survivor);
    assert.match((await legacy.call(1)).join(), /send initialize again/);
    assert.deepEqual(processesIn(await laterLegacy.call(5)), survivor);
  } finally {
    for (const caller of callers) caller.end();
    await Promise.all([stopProxy(), ...hosts.map((host) => host.stop())]);
  }
}
