// Checks that the --help of a program and of each of its subcommands has examples, and runs them.
//   help.ts PROGRAM
import assert from "node:assert/strict";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Terminal } from "./terminal.ts";

// The plugins and files that the examples name.
const SET_UP = `
plugboard new mcp greeter --python
mkdir -p .data/plugins
cp -r greeter "$(plugboard --prefix)/share/plugboard/plugins/demo.agent" .data/plugins
cp greeter/*.py .
mv plugin.py server.py
echo '{"mcpServers": {"server": {"command": "python3", "args": ["server.py"]}}}' > .mcp.json
echo 'autostart = ["greeter"]' > serve.toml
echo '{"on": [{"method": "greet", "reply": {}}]}' > script.jsonc
echo Hello > question.txt
echo '{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}' > requests.jsonl
echo '{"mcpServers": {"it": {"command": "plugboard-mock", "args": ["record", "--", "python3", "server.py"]}}}' > recorded.json
plugboard call --mcp-config recorded.json it greet '{"who": "world"}'
`;

function start(commands: string, folder: string): Terminal {
  return new Terminal(commands, folder, { ...process.env, BROWSER: "true" });
}

async function outputOf(commands: string, folder: string): Promise<string> {
  const terminal = start(commands, folder);
  assert.equal(await terminal.status, 0, `${commands} failed:\n${terminal.output}`);
  return terminal.output;
}

// The lines under a heading, as far as they are indented.
function sectionOf(help: string, heading: string): string[] {
  const section = new RegExp(`^${heading}:\n((?:  .*\n|\n)+)`, "m").exec(help)?.[1] ?? "";
  return section.split("\n").filter((line) => /^ {2}\S/.test(line));
}

async function tryExample(example: string, folder: string): Promise<void> {
  console.log(example);
  const terminal = start(example, folder);
  const isServing = (output: string): boolean => /^(listening on )?http:\/\/127\.0\.0\.1:/m.test(output);
  await terminal.waitForOutput(isServing);
  await terminal.pressCtrlC();
  const checksFaultyMock = /plugboard-check .* --fault banner/.test(example);
  assert.equal(await terminal.status, checksFaultyMock ? 1 : 0, `${example} ended so:\n${terminal.output}`);
  if (checksFaultyMock) assert.match(terminal.output, /^FAIL framing\/no-stray-text/m);
}

async function tryHelp(command: string): Promise<void> {
  const help = await outputOf(`${command} --help`, tmpdir());
  const examples = sectionOf(help, "Examples");
  const showsCommand = examples.some((example) => example.includes(command));
  assert.ok(showsCommand, `${command} --help has no example of it:\n${help}`);
  // In their order and in one folder, as a reader would type them.
  const folder = mkdtempSync(join(tmpdir(), "examples-"));
  await outputOf(SET_UP, folder);
  for (const example of examples) await tryExample(example, folder);
  for (const line of sectionOf(help, "Subcommands")) await tryHelp(`${command} ${line.trim().split(" ")[0]}`);
}

await tryHelp(process.argv[2] ?? "");
