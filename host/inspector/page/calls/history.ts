import { fill, h } from "../../../pages/src/dom.ts";
import { notice, placeholder } from "../../../pages/src/widgets.ts";
import type { Feed } from "../feed.ts";
import { problemArea } from "../problems.ts";
import type { LiveTraffic } from "../traffic.ts";
import type { Call } from "./call.ts";
import { CallCard } from "./call_card.ts";

const MAX_KEPT_CALLS = 50;
const MAX_STORED_CHARACTERS = 20_000;
const QUICK_MILLISECONDS = 1000;
// A browser opens only six connections to a server, and the rest of the page needs three.
const MAX_OPEN_CALLS = 3;
let openCalls = 0;

export interface Caller {
  title: string;
  advice: string; // While there has been no call.
  bodyOf(call: Call): string;
  edit(call: Call): void;
}

// Makes calls, and lists them with the newest first. The list outlives a reload, though without the results.
export class CallHistory {
  readonly element: HTMLElement;
  #feed: Feed;
  #traffic: LiveTraffic;
  #caller: Caller;
  #storageKey: string;
  #cards: CallCard[] = [];
  #list = h("div", "calls");
  #empty: HTMLElement;
  #problem = problemArea();

  constructor(feed: Feed, traffic: LiveTraffic, caller: Caller) {
    this.#feed = feed;
    this.#traffic = traffic;
    this.#caller = caller;
    this.#storageKey = `${location.pathname} ${caller.title}`;
    this.#empty = h("div", "card", placeholder("Nothing yet", caller.advice));
    this.element = h("div", "stack", h("h2", {}, caller.title), this.#problem, this.#empty, this.#list);
    const stored: Call[] = JSON.parse(sessionStorage.getItem(this.#storageKey) ?? "[]");
    for (const call of stored) this.#add(call);
  }

  async make(call: Call): Promise<void> {
    const isFull = openCalls === MAX_OPEN_CALLS;
    fill(
      this.#problem,
      isFull && notice("warn", `${MAX_OPEN_CALLS} calls are still open. Cancel one, or wait for it.`),
    );
    if (isFull) return;
    for (const earlier of this.#cards) earlier.element.open = earlier.isOpenCall;
    const card = this.#add(call);
    const calls = this.#cards.map((each) => each.call).filter(({ input }) => input.length <= MAX_STORED_CHARACTERS);
    sessionStorage.setItem(this.#storageKey, JSON.stringify(calls));

    const hadFocus = this.#list.contains(document.activeElement);
    const ended = card.run(this.#caller.bodyOf(call), this.#feed.plugin?.manifest?.tellsOfCancel ?? false);
    if (hadFocus) card.element.querySelector("summary")?.focus();
    card.element.scrollIntoView({ block: "nearest" });
    openCalls += 1;
    const started = performance.now();
    await ended;
    openCalls -= 1;
    // After a longer wait, the user may be reading something else.
    if (performance.now() - started < QUICK_MILLISECONDS) card.element.scrollIntoView({ block: "nearest" });
  }

  #add(call: Call): CallCard {
    const card = new CallCard(call, {
      repeat: () => this.make(call),
      edit: () => this.#caller.edit(call),
      showRequestFrom: (row) => this.#traffic.showRequestFrom(row),
    });
    this.#cards.push(card);
    this.#list.prepend(card.element);
    this.#empty.hidden = true;
    if (this.#cards.length > MAX_KEPT_CALLS) {
      const oldestEnded = this.#cards.findIndex((each) => !each.isOpenCall);
      this.#cards.splice(oldestEnded, 1)[0]?.element.remove();
    }
    return card;
  }
}
