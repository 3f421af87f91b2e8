// The plugin's name and state, and the restart.

import { fill, h } from "../../pages/src/dom.ts";
import { badge, button, type Tone } from "../../pages/src/widgets.ts";
import { post } from "./api.ts";
import type { Feed, Plugin } from "./feed.ts";
import { attempt } from "./problems.ts";

const STATES: Record<Plugin["state"], [string, Tone]> = {
  starting: ["Starting…", "info"],
  running: ["Running", "good"],
  failed: ["Failed", "bad"],
  stopping: ["Stopping…", "info"],
  paused: ["Being checked…", "info"],
};

function stateOf({ connection, plugin }: Feed): [string, Tone] {
  if (connection === "open" && plugin) return STATES[plugin.state];
  return connection === "connecting" ? ["Connecting…", "info"] : ["Disconnected", "warn"];
}

export function header(feed: Feed, problems: HTMLElement): HTMLElement {
  const name = h("h1");
  const dialect = h("span", "dialect");
  const state = h("span", { className: "state", role: "status" });
  const restart = button("Restart", () => {
    if (feed.canRestart) attempt(problems, () => post("restart"));
  });
  feed.on("status", () => {
    const manifest = feed.plugin?.manifest;
    name.textContent = manifest?.displayName || feed.plugin?.name || "Plugboard inspector";
    fill(dialect, manifest && badge(manifest.dialect));
    const [word, tone] = stateOf(feed);
    if (state.textContent !== word) fill(state, badge(word, tone));
    restart.ariaDisabled = String(!feed.canRestart);
    document.title = `${name.textContent} · Plugboard inspector`;
  });
  return h("div", "identity", name, dialect, state, restart);
}
