// The checker for Windows against the one for Linux, each on its own system's mock.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build, home, run } from "./machine.ts";

interface Rule {
  id: string;
  fault: string;
  causes: { fault: string }[];
}
interface Result {
  id: string;
  status: string;
  message?: string;
  cause?: string;
}

export const DIALECTS = ["ora-ipc", "ora", "webcodex", "executa", "acp", "mcp"];
const NEEDS_SIGNALS = "process/exits-on-sigterm";
const AT_ONCE = 4;
const SLOW_START = /could not check .*give it more time with --timeout/;

const program = (system: string, name: string): string[] =>
  system === "windows" ? ["wine", `${name}.exe`] : [join(build, "bin", name)];

async function check(system: string, dialect: string, faults: string[], options: string[]): Promise<Result[]> {
  const folder = mkdtempSync(join(home, "check-"));
  const mock = [dialect, "--install", "mock", ...faults.map((fault) => `--fault=${fault}`)];
  const installing = await run([...program(system, "plugboard-mock"), ...mock], folder);
  assert.equal(installing.status, 0, installing.output);
  const words = ["--exercise", "--json", "report.json", ...options, "mock"];
  const { status, output } = await run([...program(system, "plugboard-check"), ...words], folder);
  assert.ok(status === 0 || (status === 1 && faults.length > 0), output);
  return JSON.parse(readFileSync(join(folder, "report.json"), "utf8")).rules;
}

const inBrief = (results: Result[]): string[] =>
  results.filter(({ id }) => id !== NEEDS_SIGNALS).map(({ id, status, cause }) => `${id} ${status} ${cause ?? ""}`);

export async function passesSoundMock(dialect: string): Promise<void> {
  const results = await check("windows", dialect, [], []);
  assert.deepEqual(inBrief(results), inBrief(await check("linux", dialect, [], [])));
  assert.ok(results.every(({ status }) => status === "pass" || status === "skip"));
  const skipped = results.find(({ id }) => id === NEEDS_SIGNALS);
  if (skipped) assert.match(`${skipped.status} ${skipped.message}`, /^skip .*no signals/);
  console.log(`     ${results.filter(({ status }) => status === "pass").length} rules pass`);
}

// Many faults are a silence, which costs the whole timeout. On a busy machine a short one may fail a rule for nothing,
// or keep the check from starting.
async function judgeOnBoth(dialect: string, id: string, fault: string): Promise<{ linux: string; windows: string }> {
  const judge = async (system: string, timeout: string): Promise<string> => {
    try {
      return inBrief(await check(system, dialect, [fault], ["--only", id, "--timeout", timeout])).join();
    } catch (error) {
      if (!SLOW_START.test(String(error))) throw error;
      return `no verdict on ${system}: ${error}`;
    }
  };
  let verdicts = { linux: "", windows: "" };
  for (const timeout of ["1", "5"]) {
    const [linux, windows] = await Promise.all([judge("linux", timeout), judge("windows", timeout)]);
    verdicts = { linux, windows };
    if (linux === windows) break;
  }
  return verdicts;
}

// Each fault that a rule or one of its causes names.
export async function failsFaultyMocks(dialect: string): Promise<void> {
  const listed = await run([...program("linux", "plugboard-check"), "rules", "--json", "--dialect", dialect]);
  const rules: Rule[] = JSON.parse(listed.output).filter(({ id }: Rule) => id !== NEEDS_SIGNALS);
  const waiting = rules.flatMap(({ id, fault, causes }) =>
    [...new Set([fault, ...causes.map((cause) => cause.fault)])].map((each) => ({ id, fault: each })),
  );
  const total = waiting.length;
  const differences: string[] = [];
  let failed = 0;
  const work = async (): Promise<void> => {
    for (let next = waiting.shift(); next; next = waiting.shift()) {
      const { linux, windows } = await judgeOnBoth(dialect, next.id, next.fault);
      if (linux !== windows) differences.push(`${next.fault}: on Linux "${linux}", on Windows "${windows}"`);
      if (windows.includes(`${next.id} fail`)) failed += 1;
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  console.log(`     ${total} faults, of which ${failed} fail their rule with no further option`);
  assert.ok(failed > total / 2);
  if (differences.length > 0) assert.fail(differences.join("\n"));
}
