// What the host costs, with no peer to compare with. bench/costs runs it.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { median, nativeRate, output, printTable, program, sample, scratch, withSpread, write } from "./measure.ts";
import { ECHO, invokeEcho, Server } from "./server.ts";

const ROUNDS = 3;
const IDLE_SECONDS = 3;
const figures = new Map<string, number[]>();

function note(name: string, value: number): void {
  figures.set(name, [...(figures.get(name) ?? []), value]);
}

function fromProc(pid: number | undefined, file: string, pattern: RegExp): string {
  return pattern.exec(readFileSync(`/proc/${pid}/${file}`, "utf8"))?.[1] ?? "";
}

async function milliseconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function manyPlugins(count: number): Promise<void> {
  const ids = Array.from({ length: count }, (_, index) => `p${index}`);
  const host = await Server.host(`many-${count}`, Object.fromEntries(ids.map((id) => [id, ECHO])));
  const pid = host.child.pid;
  const guardian = Number(fromProc(pid, `task/${pid}/children`, /(\d+)/));
  const resident = (of?: number): number => Number(fromProc(of, "status", /VmRSS:\s*(\d+)/));
  const kilobytes = (): number => resident(pid) + resident(guardian);
  const nanoseconds = (): number => Number(fromProc(host.child.pid, "schedstat", /(\d+)/));
  await host.startPlugin("p0");
  const before = kilobytes();
  const startAll = async (): Promise<void> => {
    for (const id of ids) await host.startPlugin(id);
  };
  note(`starting ${count} plugins, ms`, await milliseconds(startAll));
  if (count < 300) note("memory of a host and its guardian with one idle plugin, MB", before / 1024);
  else {
    note(`memory for each of ${count} idle plugins, KB`, (kilobytes() - before) / count);
    await sleep(100);
    const busy = nanoseconds();
    await sleep(IDLE_SECONDS * 1000);
    note(`CPU in ${IDLE_SECONDS} s with those idle, µs`, (nanoseconds() - busy) / 1000);
  }
  await host.stop();
}

async function scaling(): Promise<void> {
  for (const [what, usual, tenfold] of [
    ["a call, from 800 KB to 8 MB", "call/800KB", "call/8MB"],
    ["a scan, from 1 MB to 10 MB", "scan/1MB", "scan/10MB"],
    ["a scan, from 10,000 keys to 100,000", "scan/10k_keys", "scan/100k_keys"],
    ["a line read bytewise, from 100 KB to 1 MB", "decode/bytewise_100KB", "decode/bytewise_1MB"],
  ] as const)
    note(`growth in time of ${what}`, (await nativeRate(usual)) / (await nativeRate(tenfold)));
}

async function smallBesideLarge(): Promise<void> {
  const host = await Server.host("mixed", { small: ECHO, large: ECHO });
  const small = invokeEcho(await host.startPlugin("small"), sample("small"));
  const large = invokeEcho(await host.startPlugin("large"), sample("8MB"));
  note("p99 of a small /invoke alone, µs", (await host.load(small, 1, 2)).p99Microseconds);
  const [beside, moved] = await Promise.all([host.load(small, 1, 3), host.load(large, 1, 3)]);
  note("the same beside 8 MB calls to another plugin, µs", beside.p99Microseconds);
  note("those 8 MB calls, a second", moved.perSecond);
  await host.stop();
}

async function tunnel(): Promise<void> {
  for (const [what, name] of [
    ["a call", "agent_call"],
    ["an update", "stream"],
  ] as const) {
    const [direct, tunnelled] = [await nativeRate(`${name}/direct`), await nativeRate(`${name}/tunnel`)];
    note(`time that the tunnel adds to ${what}, µs`, 1e6 / tunnelled - 1e6 / direct);
  }
}

function isAlive(pid: number): boolean {
  try {
    return fromProc(pid, "status", /State:\s*(\S)/) !== "Z";
  } catch {
    return false;
  }
}

// Agents behind the tunnel, which read nothing more, ignore SIGTERM and have a child each.
async function orphans(): Promise<void> {
  const steps = ["leave-child", "ignore-sigterm", "stop-reading", { reply: [`\${pid}`, `\${state.child}`] }];
  const script = write("stubborn.json", JSON.stringify({ on: [{ method: "pids", do: steps }] }));
  const command = ["plugboard-tunnel", "--", "plugboard-mock", "acp", script];
  const host = await Server.host("orphans", { p: `dialect = "ora-ipc"\ncommand = ${JSON.stringify(command)}` });
  const pids: number[] = [];
  for (let count = 0; count < 100; count++) {
    const forward = `${await host.startPlugin("p")}/forward`;
    pids.push(...JSON.parse(await host.post(forward, '{"message":{"method":"pids"}}')).result.response);
  }
  const killAndWait = async (): Promise<void> => {
    host.child.kill("SIGKILL");
    await once(host.child, "exit");
    for (const end = performance.now() + 10_000; pids.some(isAlive) && performance.now() < end; ) await sleep(1);
    if (pids.some(isAlive)) throw new Error("processes outlived the host");
  };
  note(
    "from SIGKILL of the host to the end of 100 stubborn agents and their children, ms",
    await milliseconds(killAndWait),
  );
}

async function check(name: string, command: string[]): Promise<void> {
  const report = JSON.parse(
    await output([program("plugboard-check"), "--json", "-", "--dialect", "ora-ipc", "--", ...command]),
  );
  const times: number[] = report.rules.map(({ seconds }: { seconds: number }) => seconds * 1000).filter(Boolean);
  note(`a whole check of ${name}, ms`, report.seconds * 1000);
  note(`its conversations (${name})`, times.length);
  note(`the median one (${name}), ms`, median(times));
  note(`the slowest one (${name}), ms`, Math.max(...times));
}

const nodePlugin = join(scratch, "plugin.mjs");
await output([
  process.execPath,
  "build",
  "--target=node",
  `--outfile=${nodePlugin}`,
  "host/sdk/examples/example-ts/index.ts",
]);

for (let round = 1; round <= ROUNDS; round++) {
  console.error(`round ${round} of ${ROUNDS}`);
  await manyPlugins(30);
  await manyPlugins(300);
  await scaling();
  await smallBesideLarge();
  await tunnel();
  await orphans();
  await check("a C++ plugin", [program("example-echo"), "--dialect", "ora-ipc"]);
  await check("a Node plugin", ["node", nodePlugin]);
}
printTable([["What", "Median"], ...[...figures].map(([name, values]) => [name, withSpread(values)])]);
