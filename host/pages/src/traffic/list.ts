import { h, newId, oncePerFrame } from "../dom.ts";
import { firstIndexFrom } from "./conversation.ts";
import type { Row } from "./row.ts";

const LINES_BEYOND_VIEW = 10;

export interface ListOwner {
  lineOf(row: Row): HTMLElement;
  onChoice(row: Row): void;
}

// A list box that has only the lines in view in the document, so that its length costs nothing.
export class RowList {
  readonly element = h("div", { className: "lines", role: "listbox", ariaLabel: "Traffic", tabIndex: 0 });
  // Whether it keeps its last line in view.
  isFollowing = false;
  #owner: ListOwner;
  #sizer = h("div", "sizer");
  #rows: Row[] = [];
  #lines = new Map<Row, HTMLElement>();
  #selected?: Row;
  #partner?: Row;
  #mustRevealSelected = false;
  #scrollTop = 0;
  #drawSoon = oncePerFrame(() => this.#draw());

  constructor(owner: ListOwner) {
    this.#owner = owner;
    this.element.append(this.#sizer);
    this.element.onscroll = () => this.#onScroll();
    this.element.onkeydown = (event) => this.#onKey(event);
    new ResizeObserver(() => {
      this.#mustRevealSelected ||= this.#selected !== undefined && this.#lines.has(this.#selected);
      this.#drawSoon();
    }).observe(this.element);
  }

  show(rows: Row[]): void {
    this.#mustRevealSelected ||= rows !== this.#rows && !this.isFollowing;
    this.#rows = rows;
    this.element.style.setProperty("--count", String(rows.length));
    this.#drawSoon();
  }

  select(row: Row | undefined, partner?: Row): void {
    if (row && row !== this.#selected) {
      this.isFollowing = false;
      this.#mustRevealSelected = true;
    }
    this.#selected = row;
    this.#partner = partner;
    this.#drawSoon();
  }

  follow(): void {
    this.isFollowing = true;
    this.#drawSoon();
  }

  get #lineHeight(): number {
    return Number.parseFloat(getComputedStyle(this.element).getPropertyValue("--line-height"));
  }

  // -1 if it is not among the rows.
  get #selectedIndex(): number {
    const index = this.#selected ? firstIndexFrom(this.#rows, this.#selected.number) : -1;
    return this.#rows[index] === this.#selected ? index : -1;
  }

  #onScroll(): void {
    const { scrollTop, clientHeight, scrollHeight } = this.element;
    if (clientHeight === 0 || scrollTop === this.#scrollTop) return;
    this.#scrollTop = scrollTop;
    this.isFollowing = !this.#selected && scrollTop + clientHeight >= scrollHeight - this.#lineHeight;
    this.#drawSoon();
  }

  #onKey(event: KeyboardEvent): void {
    const page = Math.floor(this.element.clientHeight / this.#lineHeight);
    const steps: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: Infinity,
      Home: -Infinity,
    };
    const step = steps[event.key];
    if (step === undefined) return;
    event.preventDefault();
    const from = this.#selectedIndex >= 0 ? this.#selectedIndex : Math.ceil(this.#scrollTop / this.#lineHeight) - 1;
    const row = this.#rows[Math.max(0, Math.min(this.#rows.length - 1, from + step))];
    if (row) this.#owner.onChoice(row);
  }

  #wantedScrollTop(lineHeight: number, viewHeight: number): number {
    if (this.isFollowing) return this.#rows.length * lineHeight;
    if (!this.#mustRevealSelected || this.#selectedIndex < 0) return this.#scrollTop;
    const top = this.#selectedIndex * lineHeight;
    const nearest = Math.max(top + lineHeight - viewHeight, Math.min(top, this.#scrollTop));
    // After a jump, what came before and after is wanted too.
    return Math.abs(nearest - this.#scrollTop) > lineHeight ? top - (viewHeight - lineHeight) / 2 : nearest;
  }

  #draw(): void {
    const viewHeight = this.element.clientHeight;
    if (viewHeight === 0) return;
    const lineHeight = this.#lineHeight;
    // Also after the list was hidden, which loses its place.
    const wanted = this.#wantedScrollTop(lineHeight, viewHeight);
    if (wanted !== this.element.scrollTop) this.element.scrollTop = wanted;
    this.#scrollTop = this.element.scrollTop;
    this.#mustRevealSelected = false;

    const first = Math.max(0, Math.floor(this.#scrollTop / lineHeight) - LINES_BEYOND_VIEW);
    const end = Math.ceil((this.#scrollTop + viewHeight) / lineHeight) + LINES_BEYOND_VIEW;
    this.#showLines(first, this.#rows.slice(first, end));
  }

  // A line that stays is left in place, since a click may have begun on it.
  #showLines(firstIndex: number, rows: Row[]): void {
    const lines = new Map(rows.map((row) => [row, this.#lines.get(row) ?? this.#newLine(row)]));
    for (const [row, line] of this.#lines) {
      if (!lines.has(row)) line.remove();
    }
    this.#lines = lines;
    for (const [offset, [row, line]] of [...lines].entries()) {
      line.style.setProperty("--index", String(firstIndex + offset));
      line.ariaPosInSet = String(firstIndex + offset + 1);
      line.ariaSetSize = String(this.#rows.length);
      line.ariaSelected = String(row === this.#selected);
      line.classList.toggle("partner", row === this.#partner);
      const inItsPlace = this.#sizer.children[offset] ?? null;
      if (inItsPlace !== line) this.#sizer.insertBefore(line, inItsPlace);
    }
    const active = this.#selected && lines.get(this.#selected);
    if (active) this.element.setAttribute("aria-activedescendant", active.id);
    else this.element.removeAttribute("aria-activedescendant");
  }

  #newLine(row: Row): HTMLElement {
    return Object.assign(this.#owner.lineOf(row), { id: newId(), onclick: () => this.#owner.onChoice(row) });
  }
}
