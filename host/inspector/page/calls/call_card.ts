import { type Child, fill, h } from "../../../pages/src/dom.ts";
import { asObject, asText, type Json } from "../../../pages/src/json.ts";
import { badge, button, type Tone } from "../../../pages/src/widgets.ts";
import { formatDuration, shortened } from "../../../pages/src/wording.ts";
import { failureNotice } from "../problems.ts";
import { type Call, type Ending, type News, sendCall } from "./call.ts";
import { resultOf } from "./result.ts";

const GIST_CHARACTERS = 200;
const PROGRESS_CHARACTERS = 300;

export interface CallActions {
  repeat(): void;
  edit(): void;
  showRequestFrom(row: number): void;
}

// MCP's has these members. Any other is shown as it is.
function progressOf(report: Json | undefined): Child {
  const { progress, total, message } = asObject(report);
  const done = Number(asText(progress));
  const all = Number(asText(total));
  const bar = h("progress", { ariaLabel: "Waiting for the answer" });
  if (progress === undefined)
    return [bar, report !== undefined && h("p", "muted", shortened(asText(report), PROGRESS_CHARACTERS))];
  if (Number.isFinite(done) && Number.isFinite(all) && all > 0) Object.assign(bar, { max: all, value: done });
  const count = total === undefined ? asText(progress) : `${asText(progress)} of ${asText(total)}`;
  return [bar, h("p", "muted", count, " ", shortened(asText(message), PROGRESS_CHARACTERS))];
}

// One call in the list of those that have been made.
export class CallCard {
  readonly call: Call;
  readonly element: HTMLDetailsElement;
  isOpenCall = false;
  #summary = h("summary");
  #status = h("span", { className: "status", role: "status" });
  #outcome = h("div", "stack");
  #abort = new AbortController();
  #cancel = button("Cancel", () => this.#abort.abort(), "small");
  #toTraffic: HTMLButtonElement;
  #firstRow = 0;

  constructor(call: Call, actions: CallActions) {
    this.call = call;
    const gist = h("code", "gist muted", shortened(call.input.replace(/\s+/g, " "), GIST_CHARACTERS));
    fill(this.#summary, h("code", "name", call.name), gist, this.#status);
    this.#toTraffic = button("Show in the traffic", () => actions.showRequestFrom(this.#firstRow), "small");
    this.#toTraffic.hidden = true;
    const buttons = [
      this.#cancel,
      button("Repeat", actions.repeat, "small"),
      button("Edit", actions.edit, "small"),
      this.#toTraffic,
    ];
    this.element = h(
      "details",
      "call card",
      this.#summary,
      h("div", "content stack", this.#outcome, h("div", "actions", buttons)),
    );
    this.#show(
      "Earlier",
      "plain",
      h("p", "muted", "It was made before this page was loaded. The traffic has what became of it."),
    );
  }

  async run(body: string, tellsOfCancel: boolean): Promise<void> {
    this.isOpenCall = true;
    this.element.open = true;
    this.#show("Waiting…", "info", progressOf(undefined));
    const ending = await sendCall(body, this.#abort.signal, (news) => this.#showNews(news));
    this.isOpenCall = false;
    if ("reply" in ending || !this.#abort.signal.aborted) {
      this.#showEnding(ending);
      return;
    }
    const effect = tellsOfCancel
      ? "The plugin was told to stop."
      : "This dialect cannot tell the plugin so, and it works on. Restart ends that.";
    this.#show("Cancelled", "plain", h("p", "muted", `You cancelled the call. ${effect}`));
  }

  #showNews(news: News): void {
    if ("progress" in news) {
      fill(this.#outcome, progressOf(news.progress));
      return;
    }
    this.#firstRow = news.firstRow;
    this.#toTraffic.hidden = false;
  }

  #showEnding(ending: Ending): void {
    if ("failure" in ending) {
      const wasSent = ending.failure.outcome !== "not_started";
      this.#toTraffic.hidden ||= !wasSent;
      this.#show(wasSent ? "Failed" : "Not sent", "bad", failureNotice(ending.failure));
      return;
    }
    const isError = ending.reply.reading?.isError ?? false;
    this.#show(isError ? "Tool error" : "Done", isError ? "warn" : "good", resultOf(ending.reply));
    this.#status.prepend(h("span", "muted", formatDuration(Number(asText(ending.reply.seconds)))));
  }

  #show(word: string, tone: Tone, outcome: Child): void {
    fill(this.#status, badge(word, tone));
    fill(this.#outcome, outcome);
    if (document.activeElement === this.#cancel) this.#summary.focus();
    this.#cancel.hidden = !this.isOpenCall;
  }
}
