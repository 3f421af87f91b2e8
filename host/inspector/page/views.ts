// The views and the links between them. The address says which is shown.

import { type Child, h } from "../../pages/src/dom.ts";

export interface View {
  name: string; // In lower case, it is its address.
  element: HTMLElement;
  counter?: Child;
}

export class Views {
  readonly links = h("nav", { ariaLabel: "Views" });
  readonly element = h("main");
  #views = new Map<string, { link: HTMLAnchorElement; element: HTMLElement }>();

  constructor(views: View[]) {
    for (const { name, element, counter } of views) {
      const address = `#${name.toLowerCase()}`;
      const link = h("a", { href: address }, name, counter);
      const section = h(
        "section",
        { className: `view ${name.toLowerCase()}-view`, ariaLabel: name, tabIndex: 0 },
        element,
      );
      this.#views.set(address, { link, element: section });
      this.links.append(link);
      this.element.append(section);
    }
    addEventListener("hashchange", () => this.#showChosen());
    this.#showChosen();
  }

  offer(name: string, isOffered: boolean): void {
    const view = this.#views.get(`#${name.toLowerCase()}`);
    if (view) view.link.hidden = !isOffered;
    this.#showChosen();
  }

  #showChosen(): void {
    const wanted = this.#views.get(location.hash);
    const chosen = wanted && !wanted.link.hidden ? wanted : this.#views.values().next().value;
    for (const view of this.#views.values()) {
      view.element.hidden = view !== chosen;
      view.link.ariaCurrent = view === chosen ? "page" : null;
    }
  }
}
