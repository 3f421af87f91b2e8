// MCP's conformance suite, through the gateway to our mock.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Host, newFolder, run } from "./setup.ts";

// How many scenarios each revision requires.
export const REQUIRED = { "2025-11-25": 30, "2026-07-28": 37 };

// The suite runs these too, and requires neither: the gateway has no tasks, and its streams cannot be resumed.
const NOT_OFFERED = /^(tasks-|server-sse-polling)/;

interface Check {
  id: string;
  status: string;
  errorMessage?: string;
}

// The suite's own verdict is not enough. Some scenarios only warn, and some pass on the text of a failed call.
function judge(scenario: string, checks: Check[]): void {
  const faults = checks.filter(({ status }) => !["SUCCESS", "INFO"].includes(status));
  assert.deepEqual(faults, [], scenario);
  assert.ok(checks.length > 0, `${scenario} checked nothing`);
  assert.equal(JSON.stringify(checks).includes('"isError":true'), scenario === "tools-call-error", scenario);
}

export async function passSuite(folder: string, revision: keyof typeof REQUIRED): Promise<void> {
  const work = newFolder();
  const fixture = join(work, "fixture");
  await run(["plugboard-mock", "mcp", "tests/interop/gateway/fixture.jsonc", "--install", fixture]);
  const host = await Host.start(["--data-dir", work, "--mcp-plugin", fixture, "--bare-names"]);
  const suite = join(folder, "node_modules/@modelcontextprotocol/conformance/dist/index.js");
  const results = join(work, "results");
  const options = ["--url", host.url, "--requirements", revision, "--output-dir", results];
  const summary = await run(["node", suite, "server", ...options]).finally(() => host.stop());

  const all = readdirSync(results);
  for (const name of all) {
    const scenario = name.replace(/^server-|-\d{4}-.*$/g, "");
    if (!NOT_OFFERED.test(scenario))
      judge(scenario, JSON.parse(readFileSync(join(results, name, "checks.json"), "utf8")));
  }
  const optional = Number(/Not scored for \S+ (\d+) scenario/.exec(summary)?.[1]);
  assert.equal(all.length - optional, REQUIRED[revision]);
}
