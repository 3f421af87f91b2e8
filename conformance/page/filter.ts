// Which rules are shown. That lives in the address, so that a link keeps it: #show=FAIL&find=cancel

import { h } from "../../host/pages/src/dom.ts";
import { searchBox } from "../../host/pages/src/widgets.ts";
import { LABELS, LABELS_IN_ORDER } from "./labels.ts";
import type { Label, Rule } from "./report.ts";

export interface Filter {
  labels?: Label[]; // With none, all.
  search: string;
}

export function filterInAddress(): Filter {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const [shown, hidden] = ["show", "hide"].map((key) => fragment.get(key)?.toLowerCase().split(",").filter(Boolean));
  const isWanted = (label: Label) =>
    (shown?.includes(label.toLowerCase()) ?? true) && !hidden?.includes(label.toLowerCase());
  return {
    labels: shown?.length || hidden?.length ? LABELS_IN_ORDER.filter(isWanted) : undefined,
    search: fragment.get("find") ?? "",
  };
}

function putInAddress({ labels, search }: Filter): void {
  const fragment = new URLSearchParams();
  if (labels) fragment.set("show", labels.join(","));
  if (search) fragment.set("find", search);
  history.replaceState(null, "", `#${fragment}`);
}

export class FilterBar {
  readonly element: HTMLElement;
  #filter: Filter = { search: "" };
  #onChange: (filter: Filter) => void;
  #search = searchBox("Search rules and conversations", (search) => this.choose({ ...this.#filter, search }));
  #buttons = new Map<Label | undefined, HTMLButtonElement>();

  constructor(rules: Rule[], onChange: (filter: Filter) => void) {
    this.#onChange = onChange;
    this.#addButton(undefined, rules.length);
    for (const label of LABELS_IN_ORDER) {
      const count = rules.filter((rule) => rule.label === label).length;
      if (count > 0) this.#addButton(label, count);
    }
    const buttons = h("div", { className: "actions", role: "group", ariaLabel: "Show" }, [...this.#buttons.values()]);
    this.element = h("div", { className: "filters", role: "search" }, buttons, this.#search);
  }

  choose(filter: Filter): void {
    putInAddress(filter);
    this.show(filter);
  }

  show(filter: Filter): void {
    this.#filter = filter;
    this.#search.value = filter.search;
    for (const [label, button] of this.#buttons) {
      button.ariaPressed = String(label ? (filter.labels?.includes(label) ?? false) : !filter.labels);
    }
    this.#onChange(filter);
  }

  #addButton(label: Label | undefined, count: number): void {
    const { word, tone } = label ? LABELS[label] : { word: "All", tone: "plain" };
    const button = h("button", { type: "button" }, word, " ", h("span", `badge ${tone}`, String(count)));
    button.onclick = () => {
      const isChosen = button.ariaPressed === "true" && this.#filter.labels?.length === 1;
      this.choose({ ...this.#filter, labels: label && !isChosen ? [label] : undefined });
    };
    this.#buttons.set(label, button);
  }
}
