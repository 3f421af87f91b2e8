// How the plugin stands, what it has written to stderr, and its manifest.

import { codeBlock, jsonBlock, textBlock } from "../../pages/src/code.ts";
import { type Child, fill, h, oncePerFrame } from "../../pages/src/dom.ts";
import { asList, asText } from "../../pages/src/json.ts";
import type { Row } from "../../pages/src/traffic/row.ts";
import { button, disclosure, facts, notice } from "../../pages/src/widgets.ts";
import { capitalised, countOf } from "../../pages/src/wording.ts";
import type { Feed, Instance, Manifest, Plugin } from "./feed.ts";
import { failureNotice } from "./problems.ts";

const STDERR_LINES = 200;

function linkTo(view: string, text: string, isPrimary = false): HTMLElement {
  return h("a", { href: `#${view}`, className: isPrimary ? "button primary" : "button" }, text);
}

function runningState({ pid, tools, isAgent, terms }: Instance): Child {
  return [
    h("h2", {}, "It is running"),
    facts(
      ["Process", pid > 0 ? String(pid) : "A new one for each call"],
      [
        "Offers",
        [
          tools && countOf(asList(tools).length, "tool"),
          isAgent && "an agent",
          !tools && !isAgent && "methods of its own",
        ],
      ],
      ["Agreed on", terms && disclosure("", `Revision ${asText(terms.protocolVersion)}`, () => jsonBlock(terms))],
    ),
    h(
      "div",
      "actions",
      tools && linkTo("tools", "Call a tool", true),
      isAgent && linkTo("chat", "Chat with it", true),
      linkTo("requests", "Send a request", !tools && !isAgent),
      linkTo("check", "Check it"),
    ),
  ];
}

function stateOf({ state, instance, failure, waiting }: Plugin): Child {
  if (state === "running" && instance) return runningState(instance);
  if (state === "paused") return [h("h2", {}, "It is stopped for a check"), h("p", {}, "It starts again after that.")];
  if (!failure)
    return [
      h("h2", {}, `It is ${state}…`),
      h("progress", { ariaLabel: state }),
      waiting && h("p", {}, capitalised(waiting)),
    ];
  return [
    h("h2", {}, instance ? "It has failed" : "It could not be started"),
    failureNotice({ ...failure, outcome: undefined }),
    h("p", {}, "Mend it and press Restart. A check often names the cause, and how to fix it."),
    h("div", "actions", linkTo("check", "Check it", true), linkTo("traffic", "See the traffic")),
  ];
}

function quotedWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

function manifestOf(manifest: Manifest | undefined): Child {
  if (!manifest) return h("p", "muted", "It could not be read.");
  const { id, version, dialect, command, cwd, variables, file, text } = manifest;
  return [
    facts(
      ["Id", h("code", {}, id)],
      ["Version", file && version],
      ["Dialect", dialect],
      ["Command", codeBlock(command.map(quotedWord).join(" "))],
      ["Runs in", h("code", {}, cwd)],
      ["Sets", variables.length > 0 && h("code", {}, variables.join(", "))],
      ["Read from", file ? h("code", {}, file) : "The command line"],
    ),
    text && textBlock(text.trimEnd()),
  ];
}

// The stderr and the faults since the latest start. It reads each row once.
class LatestRun {
  stderr: string[] = [];
  firstFault?: Row;
  readonly firstRow: number;
  #nextRow: number;

  constructor(firstRow: number) {
    this.firstRow = this.#nextRow = firstRow;
  }

  // Gives whether there is anything new to show.
  catchUp({ traffic }: Feed): boolean {
    const rows = traffic.rows.slice(traffic.indexOf(this.#nextRow));
    this.#nextRow = (rows.at(-1)?.number ?? this.#nextRow - 1) + 1;
    const lines = rows.filter((row) => row.from === "stderr").map((row) => row.text);
    this.stderr = [...this.stderr, ...lines].slice(-STDERR_LINES);
    const earlierFault = this.firstFault;
    this.firstFault ??= rows.find((row) => row.fault);
    return lines.length > 0 || this.firstFault !== earlierFault;
  }
}

export function overview(feed: Feed, showRow: (row: Row) => void): HTMLElement {
  const state = h("div", "stack", h("h2", {}, "Connecting to the inspector…"));
  const fault = h("div", "availability");
  const stderr = codeBlock();
  const silence = h("p", "muted", "It has written nothing there since its start.");
  const manifest = h("div", "stack");
  let run = new LatestRun(-1);
  let shownStatus = "";

  const showRun = oncePerFrame(() => {
    const firstRow = feed.plugin?.firstRow ?? 0;
    const isNewRun = run.firstRow !== firstRow;
    if (isNewRun) run = new LatestRun(firstRow);
    if (!run.catchUp(feed) && !isNewRun) return;
    fill(stderr, run.stderr.join("\n"));
    [stderr.hidden, silence.hidden] = [run.stderr.length === 0, run.stderr.length > 0];
    stderr.scrollTop = stderr.scrollHeight;
    const row = run.firstFault;
    fill(
      fault,
      row &&
        notice(
          "warn",
          h("p", {}, `It broke the protocol: ${row.fault?.message}`),
          button("Show the place", () => showRow(row), "small"),
        ),
    );
  });
  feed.on("traffic", showRun);
  feed.on("status", () => {
    const status = JSON.stringify(feed.plugin);
    if (!feed.plugin || status === shownStatus) return;
    shownStatus = status;
    fill(state, stateOf(feed.plugin));
    fill(manifest, manifestOf(feed.plugin.manifest));
    showRun();
  });
  return h(
    "div",
    "columns",
    h(
      "div",
      "stack",
      h("div", "card stack", state, fault),
      h("div", "card stack", h("h2", {}, "Stderr"), stderr, silence),
    ),
    h("div", "card stack", h("h2", {}, "Manifest"), manifest),
  );
}
