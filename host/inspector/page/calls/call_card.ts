import { type Child, fill, h } from "../../../pages/src/dom.ts";
import { asText } from "../../../pages/src/json.ts";
import { badge, button, type Tone } from "../../../pages/src/widgets.ts";
import { formatDuration, shortened } from "../../../pages/src/wording.ts";
import { type CallReply, failureOf, post } from "../api.ts";
import { failureNotice } from "../problems.ts";
import { resultOf } from "./result.ts";

export interface Call {
  name: string; // Of a tool or a method.
  input: string; // JSON as it was typed, or empty.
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

  constructor(call: Call, actions: { repeat(): void; edit(): void }) {
    this.call = call;
    const gist = h("code", "gist muted", shortened(call.input.replace(/\s+/g, " "), 200));
    fill(this.#summary, h("code", "name", call.name), gist, this.#status);
    const buttons = [this.#cancel, button("Repeat", actions.repeat, "small"), button("Edit", actions.edit, "small")];
    this.element = h(
      "details",
      "call card",
      this.#summary,
      h("div", "content stack", this.#outcome, h("div", "actions", buttons)),
    );
    this.#show(
      "Earlier",
      "plain",
      h("p", "muted", "It was made before this page was loaded. Its result is in the traffic."),
    );
  }

  async run(body: string, tellsOfCancel: boolean): Promise<void> {
    this.isOpenCall = this.element.open = true;
    this.#show("Waiting…", "info", h("progress", { ariaLabel: "Waiting for the answer" }));
    const reply = await post<CallReply>("call", body, this.#abort.signal).catch(failureOf);
    this.isOpenCall = false;
    if ("result" in reply) {
      const isError = reply.reading?.isError ?? false;
      this.#show(isError ? "Tool error" : "Done", isError ? "warn" : "good", resultOf(reply));
      this.#status.prepend(h("span", "muted", formatDuration(Number(asText(reply.seconds)))));
    } else if (this.#abort.signal.aborted) {
      const effect = tellsOfCancel
        ? "The plugin was told to stop."
        : "This dialect cannot tell the plugin so, and it may still do the work.";
      this.#show("Cancelled", "plain", h("p", "muted", `You cancelled the call. ${effect}`));
    } else {
      this.#show(reply.outcome === "not_started" ? "Not sent" : "Failed", "bad", failureNotice(reply));
    }
  }

  #show(word: string, tone: Tone, outcome: Child): void {
    fill(this.#status, badge(word, tone));
    fill(this.#outcome, outcome);
    if (document.activeElement === this.#cancel) this.#summary.focus();
    this.#cancel.hidden = !this.isOpenCall;
  }
}
