// How the plugin stands, what it has written to stderr, and its manifest.

import { codeBlock, jsonBlock, textBlock } from "../../pages/src/code.ts";
import { type Child, fill, h } from "../../pages/src/dom.ts";
import { asList, asText } from "../../pages/src/json.ts";
import type { Row } from "../../pages/src/traffic/row.ts";
import { button, disclosure, facts, notice } from "../../pages/src/widgets.ts";
import { capitalised, countOf } from "../../pages/src/wording.ts";
import type { Feed, Instance, Manifest, Plugin } from "./feed.ts";
import { failureNotice } from "./problems.ts";
import { stderrCard } from "./stderr.ts";
import type { LiveTraffic } from "./traffic.ts";

function linkTo(view: string, text: string, { isPrimary = false } = {}): HTMLElement {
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
      tools && linkTo("tools", "Call a tool", { isPrimary: true }),
      isAgent && linkTo("chat", "Chat with it", { isPrimary: true }),
      linkTo("requests", "Send a request", { isPrimary: !tools && !isAgent }),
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
    failureNotice({ ...failure, outcome: undefined, stderr: undefined }),
    h("p", {}, "Mend it and press Restart. A check often names the cause, and how to fix it."),
    h("div", "actions", linkTo("check", "Check it", { isPrimary: true }), linkTo("traffic", "See the traffic")),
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

function faultNotice(row: Row | undefined, traffic: LiveTraffic): Child {
  if (!row) return undefined;
  const show = button("Show the place", () => traffic.show(row), "small");
  return notice("warn", h("p", {}, `It broke the protocol: ${row.fault?.message}`), show);
}

export function overview(feed: Feed, traffic: LiveTraffic): HTMLElement {
  const state = h("div", "stack", h("h2", {}, "Connecting to the inspector…"));
  const fault = h("div", "availability");
  const manifest = h("div", "stack");
  let shownStatus = "";
  let shownFault: Row | undefined;

  feed.on("traffic", () => {
    if (feed.latestFaults[0] === shownFault) return;
    shownFault = feed.latestFaults[0];
    fill(fault, faultNotice(shownFault, traffic));
  });
  feed.on("status", () => {
    const status = JSON.stringify(feed.plugin);
    if (!feed.plugin || status === shownStatus) return;
    shownStatus = status;
    fill(state, stateOf(feed.plugin));
    fill(manifest, manifestOf(feed.plugin.manifest));
  });
  return h(
    "div",
    "columns",
    h("div", "stack", h("div", "card stack", state, fault), stderrCard(feed)),
    h("div", "card stack", h("h2", {}, "Manifest"), manifest),
  );
}
