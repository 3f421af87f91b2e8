// What the host costs, with no peer to compare with. bench/costs runs it.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { milliseconds, note, printFigures } from "./figures.ts";
import { gatewayMemory, manyInstances } from "./footprint.ts";
import { callInSession, MCP_ECHO } from "./gateways.ts";
import { growth } from "./growth.ts";
import { fromProc, nativeRate, output, program, sample, scratch, write } from "./measure.ts";
import { ECHO, ID, invokeEcho, type Post, Server } from "./server.ts";

const ROUNDS = 3;

async function smallBesideLarge(): Promise<void> {
  const host = await Server.host("mixed", { small: ECHO, large: ECHO, p: MCP_ECHO }, "--mcp");
  const small = invokeEcho(await host.startPlugin("small"), sample("small"));
  const [large, mcpServer] = [await host.startPlugin("large"), await host.startPlugin("p")];
  const text: object = JSON.parse(readFileSync(sample("8MB"), "utf8"));
  const others: Record<string, Post> = {
    "/invoke with text": invokeEcho(large, sample("8MB")),
    "/invoke with small records": invokeEcho(large, sample("8MB_records")),
    "/call of an MCP tool": { path: `${mcpServer}/call`, body: JSON.stringify({ tool: "echo", arguments: text }) },
    "/mcp": { ...(await callInSession({ server: host, tool: "p__echo" }, text)), expected: "" },
  };
  note("p99 of a small /invoke alone, µs", (await host.load(small, 1, 2)).p99Microseconds);
  for (const [name, other] of Object.entries(others)) {
    const call = { ...other, body: other.body.replace(ID, "1") };
    const reply = await (await host.send(call)).text();
    if (reply.length < 7e6) throw new Error(`${name} was not echoed: ${reply.slice(0, 500)}`);
    const [beside, moved] = await Promise.all([host.load(small, 1, 3), host.load(call, 1, 3)]);
    note(`the same beside 8 MB calls by ${name}, µs`, beside.p99Microseconds);
    note(`those calls by ${name}, a second`, moved.perSecond);
  }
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
    const deadline = performance.now() + 10_000;
    while (pids.some(isAlive) && performance.now() < deadline) await sleep(1);
    if (pids.some(isAlive)) throw new Error("processes outlived the host");
  };
  note(
    "from SIGKILL of the host to the end of 100 stubborn agents and their children, ms",
    await milliseconds(killAndWait),
  );
}

async function timeToCheck(command: string[], ...options: string[]): Promise<number> {
  return milliseconds(() => output([program("plugboard-check"), "--dialect", "ora-ipc", ...options, "--", ...command]));
}

async function checks(): Promise<void> {
  const plugin = join(scratch, "plugin.mjs");
  const source = "host/sdk/examples/example-ts/index.ts";
  await output([process.execPath, "build", "--target=node", `--outfile=${plugin}`, source]);
  const withoutWait = ["--idle", "0"];
  note("a whole check of a C++ plugin, ms", await timeToCheck([program("example-echo"), "--dialect", "ora-ipc"]));
  note(
    "the same without its idle wait (C++), ms",
    await timeToCheck([program("example-echo"), "--dialect", "ora-ipc"], ...withoutWait),
  );
  note("a whole check of a Node plugin, ms", await timeToCheck(["node", plugin]));
  note("the same without its idle wait (Node), ms", await timeToCheck(["node", plugin], ...withoutWait));

  const tally = write("starts", "");
  await timeToCheck(["sh", "-c", 'echo >> "$0"; exec node "$1"', tally, plugin]);
  const starts = readFileSync(tally).length;
  note("the starts that it needs", starts);
  const startInTurn = `for start in $(seq ${starts}); do node "$0" </dev/null; done`;
  note(
    "those starts alone, one after another, ms",
    await milliseconds(() => output(["sh", "-c", startInTurn, plugin])),
  );
}

const { values: options } = parseArgs({ options: { only: { type: "string", default: "" } } });
const parts = Object.entries({ manyInstances, gatewayMemory, smallBesideLarge, growth, tunnel, orphans, checks });
for (let round = 1; round <= ROUNDS; round++) {
  console.error(`round ${round} of ${ROUNDS}`);
  for (const [name, measure] of parts) if (new RegExp(options.only).test(name)) await measure();
}
printFigures();
