// How the page says that something has gone wrong.

import { codeBlock, jsonBlock } from "../../pages/src/code.ts";
import { type Child, fill, h } from "../../pages/src/dom.ts";
import { disclosure, notice } from "../../pages/src/widgets.ts";
import { capitalised } from "../../pages/src/wording.ts";
import { type Failure, failureOf } from "./api.ts";
import type { Feed } from "./feed.ts";

// A message may also begin with a method's name, which must keep its case.
function asSentence(message: string): string {
  return /^(plugin|the|a|its?|there) /.test(message) ? capitalised(message) : message;
}

export function failureNotice({ message, code, outcome, rpc, stderr = [] }: Failure): HTMLElement {
  const mayHaveWorked = outcome === "outcome_unknown" && " · it may or may not have taken effect";
  return notice(
    "bad",
    h("p", {}, asSentence(message)),
    stderr.length > 0 && codeBlock(stderr.join("\n")),
    h("p", "muted", h("code", {}, code), mayHaveWorked),
    rpc !== undefined && disclosure("", "The plugin's own error", () => jsonBlock(rpc)),
  );
}

// Where `attempt` puts a failure.
export function problemArea(): HTMLElement {
  return h("div", { role: "alert" });
}

export async function attempt(area: HTMLElement, work: () => Promise<unknown>): Promise<void> {
  fill(area);
  try {
    await work();
  } catch (error) {
    fill(area, failureNotice(failureOf(error)));
  }
}

export function connectionNotice(feed: Feed): HTMLElement {
  const area = problemArea();
  const advice = {
    lost: "The inspector does not answer, so this is how things last stood. If it has ended, start it again and use its new address.",
    refused: "Another inspector has taken this one's place. Use the address that it printed.",
  };
  feed.on("status", () => {
    const text = feed.connection === "lost" || feed.connection === "refused" ? advice[feed.connection] : "";
    if (area.textContent !== text) fill(area, text && notice("warn", text));
  });
  return area;
}

function obstacleToCalls({ plugin }: Feed): Child {
  switch (plugin?.state) {
    case "failed":
      return notice(
        "bad",
        "The plugin has failed. ",
        h("a", { href: "#overview" }, "See why"),
        ", and then restart it.",
      );
    case "paused":
      return notice("info", "The plugin is stopped while it is checked, and starts again after that.");
    case "starting":
    case "stopping":
      return notice("info", "Waiting for the plugin to start…");
    default:
      return undefined;
  }
}

// For a view that makes calls: why none can be made now.
export function availabilityNotice(feed: Feed): HTMLElement {
  const area = h("div", "availability");
  feed.on("status", () => fill(area, obstacleToCalls(feed)));
  return area;
}
