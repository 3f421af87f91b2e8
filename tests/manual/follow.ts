// Follows one guide word for word in an empty folder, with the Plugboard that is on PATH.
//   follow.ts PAGE [PROGRAM...]     It also takes the steps that need these programs.
// "The guides" in docs/development.md says how a page marks its steps.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { type Block, blocksOf } from "./markdown.ts";
import { Terminal } from "./terminal.ts";

const KNOWN_MARK = /^(exits=\d+|keeps-running=|after-ctrl-c=|needs=(claude|systemd)|file=.+)$/;

function patternFor(line: string): RegExp {
  const pieces = line.split("…").map((piece) => piece.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"));
  return new RegExp(`^${pieces.join(".*")}$`);
}

// The first line that the page shows and the output lacks. They must come in order, and others may stand between them.
function missingLine(shown: string, output: string): string | undefined {
  let rest = output.split("\n");
  for (const line of shown.split("\n")) {
    if (line === "" || line === "…") continue;
    const pattern = patternFor(line);
    const found = rest.findIndex((each) => pattern.test(each));
    if (found < 0) return line;
    rest = rest.slice(found + 1);
  }
  return undefined;
}

// One side of a diff: its lines with that sign, and those with none.
function sideOf(diff: string, sign: "-" | "+"): string {
  const lines = diff.split("\n").filter((line) => line.startsWith(sign) || line.startsWith(" "));
  return lines.map((line) => `${line.slice(1)}\n`).join("");
}

class Reader {
  readonly #folder = mkdtempSync(join(tmpdir(), "guide-"));
  readonly #variablesFile = join(mkdtempSync(join(tmpdir(), "terminal-")), "variables");
  // With that browser, the inspector opens nothing.
  readonly #environment = { ...process.env, BROWSER: "true" };
  readonly #otherTerminals: Terminal[] = [];

  constructor() {
    writeFileSync(this.#variablesFile, "");
  }

  async run(block: Block, shown: string): Promise<void> {
    if (block.marks.has("after-ctrl-c")) await this.closeOtherTerminals();
    const terminal = block.marks.has("keeps-running")
      ? await this.#leaveRunning(block.text, shown)
      : await this.#runToEnd(block.text, Number(block.marks.get("exits") ?? 0));
    const missing = missingLine(shown, terminal.output);
    assert.ok(missing === undefined, `the output lacks this line:\n${missing}\nIt is:\n${terminal.output}`);
  }

  async save(block: Block, name: string): Promise<void> {
    assert.ok(block.introduction.includes(basename(name)), `the text before the block does not name ${name}`);
    const file = join(this.#folder, name);
    if (block.language === "diff") return this.#edit(file, block.text);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, block.text);
    if (name.startsWith(".github/workflows/")) await this.#runWorkflow(block.text);
  }

  async closeOtherTerminals(): Promise<void> {
    for (const terminal of this.#otherTerminals.splice(0)) {
      assert.ok(!terminal.hasEnded, `it has ended by itself, after this output:\n${terminal.output}`);
      await terminal.pressCtrlC();
    }
  }

  // All of these commands share one terminal, and so their variables.
  async #runToEnd(commands: string, expectedStatus: number): Promise<Terminal> {
    const keepVariables = `set -a; source ${this.#variablesFile}; trap 'export -p >${this.#variablesFile}' EXIT`;
    const terminal = new Terminal(`${keepVariables}\n${commands}`, this.#folder, this.#environment);
    const status = await terminal.status;
    assert.equal(status, expectedStatus, `the exit status is ${status}, after this output:\n${terminal.output}`);
    return terminal;
  }

  async #leaveRunning(commands: string, shown: string): Promise<Terminal> {
    assert.notEqual(shown, "", "the page must show what says that the command is ready");
    const terminal = new Terminal(commands, this.#folder, this.#environment);
    this.#otherTerminals.push(terminal);
    await terminal.waitForOutput((output) => missingLine(shown, output) === undefined);
    assert.ok(!terminal.hasEnded, `it has ended, after this output:\n${terminal.output}`);
    return terminal;
  }

  #edit(file: string, diff: string): void {
    const pieces = readFileSync(file, "utf8").split(sideOf(diff, "-"));
    assert.equal(pieces.length, 2, `${file} does not have those lines exactly once`);
    writeFileSync(file, pieces.join(sideOf(diff, "+")));
  }

  // Its other steps need GitHub's machine.
  async #runWorkflow(workflow: string): Promise<void> {
    const folded = /- run: >\n((?: {10}.*\n)+)/.exec(workflow)?.[1];
    assert.ok(folded, "the workflow has no step that runs the checker");
    await this.#runToEnd(`GITHUB_ACTIONS=true ${folded.replaceAll("\n", " ")}`, 0);
  }
}

async function follow(page: string, programsAtHand: string[]): Promise<void> {
  const blocks = blocksOf(readFileSync(page, "utf8"));
  assert.notEqual(blocks.length, 0, `${page} has no steps`);
  const reader = new Reader();
  for (let block = blocks.shift(); block; block = blocks.shift()) {
    const place = `${page}:${block.line}`;
    for (const [name, value] of block.marks)
      assert.match(`${name}=${value}`, KNOWN_MARK, `${place} has an unknown mark`);
    const showsOutput = block.language === "sh" && blocks[0]?.language === "text";
    const shown = showsOutput ? blocks.shift()?.text : undefined;
    const needed = block.marks.get("needs");
    if (needed !== undefined && !programsAtHand.includes(needed)) {
      console.log(`${place} is left out, since it needs ${needed}`);
      continue;
    }
    console.log(place);
    const file = block.marks.get("file");
    if (file) await reader.save(block, file);
    else if (block.language === "sh") await reader.run(block, shown ?? "");
    else assert.fail("this block is neither commands, their output, nor a file");
  }
  await reader.closeOtherTerminals();
}

const [page = "", ...programsAtHand] = process.argv.slice(2);
await follow(page, programsAtHand);
