import { type Child, fill, h } from "../dom.ts";
import { button, placeholder, searchBox } from "../widgets.ts";
import { countOf, formatCount } from "../wording.ts";
import type { Conversation } from "./conversation.ts";
import { detailOf } from "./detail.ts";
import { lineOf } from "./line.ts";
import { RowList } from "./list.ts";
import { isMessage, type Names, type Row } from "./row.ts";

const KINDS: [name: string, includes: (row: Row) => boolean][] = [
  ["Everything", () => true],
  ["Messages", isMessage],
  ["Stderr", (row) => row.from === "stderr"],
  ["Errors", (row) => row.kind === "error"],
  ["Faults", (row) => row.fault !== undefined],
];

// `words` is in lower case.
export function rowHas(row: Row, words: string): boolean {
  return [row.text, row.method, row.fault?.message].some((text) => text?.toLowerCase().includes(words));
}

// A conversation as a list that can be searched, with one row in full beside it.
export class TrafficView {
  readonly element: HTMLElement;
  selected?: Row;
  #conversation: Conversation;
  #names: Names;
  #list: RowList;
  #search = searchBox("Search the traffic", () => this.#filterAfresh());
  #kind = h("select", { ariaLabel: "Show", onchange: () => this.#filterAfresh() });
  #count = h("span", "count muted");
  #nothing = h("div", "nothing");
  #detail = h("div", { className: "detail", role: "group", ariaLabel: "The selected entry", hidden: true });
  #shownPartner?: Row;
  #filtered = { from: [] as Row[], count: 0, matches: [] as Row[] };

  // `tools` join those above the list.
  constructor(conversation: Conversation, names: Names, tools?: Child) {
    this.#conversation = conversation;
    this.#names = names;
    this.#list = new RowList({
      lineOf: (row) => lineOf(row, conversation, names),
      onChoice: (row) => this.select(row),
    });
    fill(
      this.#kind,
      KINDS.map(([name]) => h("option", {}, name)),
    );
    this.element = h(
      "div",
      "traffic",
      h("div", "toolbar", this.#search, this.#kind, this.#count, tools),
      h("div", "panes", this.#list.element, this.#nothing, this.#detail),
    );
    this.refresh();
  }

  // Takes in the rows that have come since the last time.
  refresh(): void {
    const { rows } = this.#conversation;
    if (this.#filtered.from !== rows) this.#filtered = { from: rows, count: 0, matches: [] };
    const { matches } = this.#filtered;
    const words = this.#search.value.trim().toLowerCase();
    const includes = KINDS[this.#kind.selectedIndex]?.[1];
    for (const row of rows.slice(this.#filtered.count)) {
      if (includes?.(row) && (words === "" || rowHas(row, words))) matches.push(row);
    }
    this.#filtered.count = rows.length;

    const total = countOf(rows.length, "entry", "entries");
    this.#count.textContent = matches.length < rows.length ? `${formatCount(matches.length)} of ${total}` : total;
    this.#list.show(matches);
    this.#showIfEmpty(matches.length === 0);
    if (this.selected && this.#conversation.partnerOf(this.selected) !== this.#shownPartner) this.select(this.selected);
  }

  select(row: Row | undefined): void {
    const hadFocus = this.#detail.contains(document.activeElement);
    this.selected = row;
    this.#shownPartner = row && this.#conversation.partnerOf(row);
    this.#list.select(row, this.#shownPartner);
    this.#detail.hidden = !row;
    const actions = { goTo: (other: Row) => this.goTo(other), close: () => this.select(undefined) };
    fill(this.#detail, row && detailOf(row, this.#conversation, this.#names, actions));
    if (hadFocus) this.#list.element.focus();
  }

  // Also one that the search leaves out.
  goTo(row: Row): void {
    if (!this.#filtered.matches.includes(row)) this.searchFor("");
    this.select(row);
  }

  searchFor(words: string): void {
    this.#search.value = words;
    this.#kind.selectedIndex = 0;
    this.#filterAfresh();
  }

  // Keeps the last row in view, until the user scrolls away or selects one.
  follow(): void {
    this.select(undefined);
    this.#list.follow();
  }

  #filterAfresh(): void {
    this.#filtered.from = [];
    this.refresh();
  }

  #showIfEmpty(isEmpty: boolean): void {
    this.#list.element.hidden = isEmpty;
    this.#nothing.hidden = !isEmpty;
    const reason = this.#conversation.rows.length === 0 ? "no-rows" : "no-match";
    if (!isEmpty || this.#nothing.dataset.reason === reason) return;
    this.#nothing.dataset.reason = reason;
    const showAll = () => {
      this.searchFor("");
      this.#search.focus();
    };
    fill(
      this.#nothing,
      reason === "no-rows"
        ? placeholder("No traffic yet", "Messages and stderr appear here as they pass.")
        : placeholder("No entry matches", button("Show everything", showAll)),
    );
  }
}
