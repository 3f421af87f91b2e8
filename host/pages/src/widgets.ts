// The small parts that both pages are made of.

import { type Child, h, newId } from "./dom.ts";

export type Tone = "good" | "bad" | "warn" | "info" | "plain";

export function badge(text: string, tone: Tone = "plain"): HTMLElement {
  return h("span", `badge ${tone}`, text);
}

export function notice(tone: Tone, ...content: Child[]): HTMLElement {
  return h("div", `notice ${tone}`, content);
}

// What a view shows in place of its content.
export function placeholder(title: string, ...advice: Child[]): HTMLElement {
  return h("div", "placeholder", h("strong", {}, title), advice.length > 0 && h("p", {}, advice));
}

export function button(label: string, onclick: () => void, className = ""): HTMLButtonElement {
  return h("button", { type: "button", className, onclick }, label);
}

export function labelled(text: Child, control: HTMLElement): HTMLElement {
  control.id ||= newId();
  return h("div", "field", h("label", { htmlFor: control.id }, text), control);
}

export function searchBox(label: string, oninput: (text: string) => void): HTMLInputElement {
  const box = h("input", { type: "search", placeholder: label, ariaLabel: label, spellcheck: false });
  box.oninput = () => oninput(box.value);
  return box;
}

// A list of names and values. One with no value is left out.
export function facts(...entries: [name: string, value: Child][]): HTMLElement {
  const shown = entries.filter(([, value]) => value);
  return h(
    "dl",
    "facts",
    shown.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
  );
}

// Its content is made when it is first opened.
export function disclosure(className: string, summary: Child, makeContent: () => Child): HTMLDetailsElement {
  const details = h("details", className, h("summary", {}, summary));
  details.addEventListener("toggle", () => details.append(h("div", "content", makeContent())), { once: true });
  return details;
}

// `what` completes the button's name for a screen reader.
export function copyButton(what: string, text: string): HTMLButtonElement {
  const copy = h(
    "button",
    { type: "button", className: "small", ariaLabel: `Copy ${what}`, ariaLive: "polite" },
    "Copy",
  );
  copy.onclick = async () => {
    try {
      await navigator.clipboard.writeText(text);
      copy.textContent = "Copied";
    } catch {
      copy.textContent = "Not allowed; select it";
    }
  };
  copy.onblur = () => {
    copy.textContent = "Copy";
  };
  return copy;
}
