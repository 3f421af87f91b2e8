import { fill, h } from "../../../pages/src/dom.ts";
import { asText, type JsonObject } from "../../../pages/src/json.ts";
import { searchBox } from "../../../pages/src/widgets.ts";
import { shortened } from "../../../pages/src/wording.ts";

const FEW_TOOLS = 8;
const DESCRIPTION_CHARACTERS = 200;

// The plugin's tools, of which one is chosen.
export class ToolList {
  readonly element: HTMLElement;
  #search = searchBox("Search the tools", () => this.#filter());
  #noMatch = h("p", { className: "muted", role: "status" });
  #list = h("div", { className: "choices", role: "group", ariaLabel: "Tools" });
  #buttons: HTMLButtonElement[] = [];
  #onChoice: (name: string) => void;

  constructor(onChoice: (name: string) => void) {
    this.#onChoice = onChoice;
    this.element = h("div", "tool-list card", this.#search, this.#noMatch, this.#list);
    this.#list.onkeydown = (event) => this.#onKey(event);
  }

  show(tools: JsonObject[]): void {
    this.#buttons = tools.map((tool) => {
      const name = asText(tool.name);
      const about = h("span", "muted", shortened(asText(tool.description), DESCRIPTION_CHARACTERS));
      return h(
        "button",
        { type: "button", value: name, onclick: () => this.#onChoice(name) },
        h("code", {}, name),
        about,
      );
    });
    fill(this.#list, this.#buttons);
    this.#search.hidden = tools.length <= FEW_TOOLS;
    if (this.#search.hidden) this.#search.value = "";
    this.#filter();
  }

  mark(name: string): void {
    for (const button of this.#buttons) button.ariaCurrent = String(button.value === name);
    this.#filter();
  }

  #filter(): void {
    const words = this.#search.value.trim().toLowerCase();
    for (const button of this.#buttons) button.hidden = !button.textContent.toLowerCase().includes(words);
    const shown = this.#buttons.filter((button) => !button.hidden);
    this.#noMatch.textContent = shown.length === 0 ? "No tool matches." : "";
    // Tab stops at only one of them, and the arrow keys reach the rest.
    const stop = shown.find((button) => button.ariaCurrent === "true") ?? shown[0];
    for (const button of this.#buttons) button.tabIndex = button === stop ? 0 : -1;
  }

  #onKey(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const shown = this.#buttons.filter((button) => !button.hidden);
    const next = shown[shown.indexOf(event.target as HTMLButtonElement) + step];
    next?.focus();
    next?.click();
  }
}
