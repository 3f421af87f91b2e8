// Runs plugboard-check on the plugin, and shows its progress and its report.

import { textBlock } from "../../pages/src/code.ts";
import { type Child, fill, h } from "../../pages/src/dom.ts";
import { button, notice, placeholder } from "../../pages/src/widgets.ts";
import { post } from "./api.ts";
import type { Credentials } from "./calls/credentials.ts";
import type { Check, Feed } from "./feed.ts";
import { attempt, problemArea } from "./problems.ts";

// The report is a page of its own. Its frame is as high as that, so that only this page scrolls.
function reportFrame(run: number): HTMLElement {
  const frame = h("iframe", { src: `report?run=${run}`, title: "The report" });
  frame.onload = () => {
    const report = frame.contentDocument?.body;
    if (!report) return;
    const fit = () => frame.style.setProperty("height", `${Math.ceil(report.getBoundingClientRect().height)}px`);
    new ResizeObserver(() => requestAnimationFrame(fit)).observe(report);
  };
  return frame;
}

function outcomeOf({ state, run, reason }: Check): Child {
  if (state === "done") return reportFrame(run);
  if (state === "cancelled") return notice("plain", "You cancelled the check, so it has no report.");
  if (state === "failed")
    return notice("bad", h("p", {}, "The check could not run."), textBlock(reason?.trimEnd() ?? ""));
  if (state !== "none") return undefined;
  const advice = "Its report appears here, with the cause and the fix of each failure.";
  return h("div", "card", placeholder("No check yet", advice));
}

class Progress {
  #bar = h("progress", { ariaLabel: "Progress of the check" });
  #count = h("strong");
  #running = h("code", "muted");
  readonly element = h("div", "card stack", this.#bar, h("p", "running", this.#count, " ", this.#running));

  show({ progress }: Check): void {
    this.#running.textContent = progress?.running.join(", ") ?? "";
    if (!progress) {
      this.#bar.removeAttribute("value");
      this.#count.textContent = "Starting the check…";
      return;
    }
    Object.assign(this.#bar, { max: progress.total, value: progress.done });
    const revision = progress.revision ? ` in revision ${progress.revision}` : "";
    this.#count.textContent = `${progress.done} of ${progress.total} conversations${revision}`;
  }
}

export function checkView(feed: Feed, credentials: Credentials): HTMLElement {
  const problem = problemArea();
  const exercise = h("input", { type: "checkbox", autocomplete: "off" });
  const start = () =>
    post("check", { exercise: exercise.checked, credentials: exercise.checked ? credentials.values : {} });
  // One button, so that the focus stays on it.
  const run = button("", () => {
    if (feed.check.state === "running") attempt(problem, () => post("check/cancel"));
    else if (feed.canRestart) attempt(problem, start);
  });
  const download = h("a", { className: "button", href: "report", download: "report.html" }, "Download the report");
  const progress = new Progress();
  const outcome = h("div", "outcome");
  let shown = "";

  feed.on("status", () => {
    const { check } = feed;
    const isRunning = check.state === "running";
    run.textContent = isRunning ? "Cancel the check" : "Run the check";
    run.className = isRunning ? "" : "primary";
    run.ariaDisabled = String(!isRunning && !feed.canRestart);
    download.hidden = check.state !== "done" || feed.connection !== "open";
    progress.element.hidden = !isRunning;
    progress.show(check);
    const latest = `${check.run} ${check.state}`;
    if (shown !== latest) fill(outcome, outcomeOf(check));
    shown = latest;
  });
  const settings = h(
    "div",
    "card stack",
    h("h2", {}, "Check it against its protocol"),
    h(
      "p",
      "muted",
      "The checker starts the plugin afresh for each rule. This page's own process is stopped meanwhile, and then started again.",
    ),
    h(
      "label",
      "tick",
      exercise,
      h(
        "span",
        {},
        h("strong", {}, "Also call its tools and send prompts"),
        " (",
        h("code", {}, "--exercise"),
        "). ",
        "The arguments are made up. A tool may change or delete things, and a prompt may cost money.",
      ),
    ),
    h("div", "actions", run, download),
    problem,
  );
  return h("div", "stack", settings, progress.element, outcome);
}
