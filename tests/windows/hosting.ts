// plugboard.exe with real Node behind it, and the end of its process tree.
import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hostServer } from "../interop/mcp/hosting.ts";
import { SERVERS } from "../interop/mcp/subjects.ts";
import { home, installed, onWindows, packages, processesWith, serve, wine, write } from "./machine.ts";

async function post(url: string, body: object): Promise<Response> {
  const response = await fetch(url, { method: "POST", body: JSON.stringify(body) });
  if (response.status !== 200) assert.fail(await response.text());
  return response;
}

async function startPlugin(base: string, id: string): Promise<string> {
  const { instanceId } = JSON.parse(await (await post(`${base}/api/plugins`, { id })).text());
  return `${base}/api/plugins/${instanceId}`;
}

async function whileServing(options: string[], use: (base: string) => Promise<void>): Promise<void> {
  const host = await serve(options);
  try {
    await use(host.base);
  } finally {
    assert.equal(await host.end("SIGINT"), 0);
  }
}

const lastLine = (output: string): string => `     ${output.trimEnd().split("\n").at(-1)}`;

async function checkAndHostGreeter(id: string, folder: string): Promise<void> {
  console.log(lastLine(await wine(["plugboard-check.exe", "--exercise", "--fail-on", "should", "."], folder)));
  await whileServing(["--data-dir", "data"], async (base) => {
    const call = { tool: "greet", arguments: { who: "Zoë 会话" } };
    assert.match(await (await post(`${await startPlugin(base, id)}/call`, call)).text(), /Zoë 会话/);
  });
}

export async function runsPythonPlugin(dialect: string): Promise<void> {
  const id = `python-${dialect}`;
  const folder = join(home, "data/plugins", id);
  await wine(["plugboard.exe", "new", dialect, onWindows(folder), "--python"]);
  await checkAndHostGreeter(id, folder);
}

export async function runsTypeScriptPlugin(dialect: string): Promise<void> {
  const id = `greeter-${dialect}`;
  const folder = join(home, "data/plugins", id);
  await wine(["plugboard.exe", "new", dialect, onWindows(folder), "--typescript"]);
  // With a type annotation, which this Node needs the plugin's own Sucrase for.
  const source = join(folder, "src/index.ts");
  write(source, `${readFileSync(source, "utf8")}\nexport const typed: number = 1;\n`);
  cpSync(packages, join(folder, "node_modules"), { recursive: true, filter: (path) => !/node-win|\/npm$/.test(path) });
  await checkAndHostGreeter(id, folder);
}

// `start` is how a user's file starts it. With `only`, just those rules are tried, and none may warn.
export async function runsReferenceServer(name: string, start: string[], only: string[] = []): Promise<void> {
  const server = SERVERS.find((each) => each.name === name);
  assert.ok(server);
  const [command, ...args] = start;
  const entry = { command, args, cwd: onWindows(join(packages, "..")) };
  // As Notepad saves it.
  const config = `\ufeff${JSON.stringify({ mcpServers: { [name]: entry } }, null, 2).replaceAll("\n", "\r\n")}`;
  mkdirSync(join(home, "files"), { recursive: true });
  write(join(home, "mcp.json"), config);
  const options = ["--exercise", "--json", "report.json", "--timeout", "15", "--mcp-config", "mcp.json", name];
  const output = await wine(["plugboard-check.exe", ...only.map((rules) => `--only=${rules}`), ...options]);
  console.log(lastLine(output));
  const rules: { id: string; status: string; level: string }[] = JSON.parse(
    readFileSync(join(home, "report.json"), "utf8"),
  ).rules;
  const warned = rules.filter(({ level, status }) => level !== "info" && ["fail", "blocked"].includes(status));
  if (
    warned
      .map(({ id }) => id)
      .sort()
      .join() !== (only.length > 0 ? [] : [...server.warnings]).sort().join()
  )
    assert.fail(output);
  const call = { ...server.call, gives: server.call.gives.replace("/", "") };
  await whileServing(["--mcp-config", "mcp.json"], (base) => hostServer(base, { ...server, call }));
}

// What ci/demo does.
export async function streamsPrompt(): Promise<void> {
  cpSync(join(installed, "share/plugboard/plugins/demo.agent"), join(home, "demo/plugins/demo.agent"), {
    recursive: true,
  });
  console.log(lastLine(await wine(["plugboard-check.exe", "--exercise", "demo\\plugins\\demo.agent"])));
  await whileServing(["--data-dir", "demo"], async (base) => {
    const agent = await startPlugin(base, "demo.agent");
    const message = { method: "session/new", params: { cwd: onWindows(home), mcpServers: [] } };
    const { result } = JSON.parse(await (await post(`${agent}/forward`, { message })).text());
    const prompt = { agentSessionId: result.response.sessionId, text: "Hello, Plugboard" };
    const streamed = await post(`${agent}/prompt`, prompt);
    assert.equal(streamed.headers.get("transfer-encoding"), "chunked");
    assert.match(await streamed.text(), /Plugboard.*"stopReason":"end_turn"/s);
    await post(`${agent}/stop`, {});
  });
}

// The plugin is a batch file. Its Node starts a detached Node, and neither ends at the end of its input.
export async function leavesNothingWhenKilled(): Promise<void> {
  const mark = `tree-${process.pid}`;
  const folder = join(home, "tree/plugins/tree");
  write(join(folder, "plugboard.toml"), `id = "tree"\ndialect = "mcp"\ncommand = ["./start", "${mark}"]\n`);
  write(join(folder, "start.cmd"), "@node parent.js %*\r\n");
  write(join(folder, `${mark}.jsonc`), '{"start": "leave-child", "eof": "freeze"}');
  write(
    join(folder, "parent.js"),
    `const { spawn } = require("node:child_process");
     const mark = process.argv[2];
     spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)", mark], { detached: true, stdio: "ignore" });
     spawn("plugboard-mock", ["mcp", mark + ".jsonc"], { stdio: "inherit" });
     setInterval(() => {}, 1000);`,
  );
  const host = await serve(["--data-dir", "tree"]);
  await startPlugin(host.base, "tree");
  const tree = processesWith(mark);
  await host.end("SIGKILL");
  // cmd.exe, two Nodes, the mock and its child.
  assert.equal(tree.length, 5, tree.join("\n"));
  for (let looks = 0; looks < 300 && processesWith(mark).length > 0; looks += 1) await sleep(100);
  assert.deepEqual(processesWith(mark), []);
}
