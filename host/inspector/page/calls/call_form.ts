import { type Child, h } from "../../../pages/src/dom.ts";
import type { Feed } from "../feed.ts";

// A form that can be sent while the plugin runs, also with Ctrl+Enter.
export function callForm(feed: Feed, label: string, onSubmit: () => void, ...content: Child[]): HTMLFormElement {
  const submit = h("button", { type: "submit", className: "primary" }, label);
  const form = h(
    "form",
    "card stack",
    content,
    h("div", "actions", submit, h("span", "muted shortcut", "or Ctrl+Enter")),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    if (feed.runningInstance) onSubmit();
  };
  form.onkeydown = (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    form.requestSubmit();
  };
  feed.on("status", () => {
    submit.ariaDisabled = String(!feed.runningInstance);
  });
  return form;
}

// The plugin gets `json` as it was typed. An empty one is left out.
export function withRawMember(members: object, key: string, json: string): string {
  const others = JSON.stringify(members);
  return json === "" ? others : `${others.slice(0, -1)},"${key}":${json}}`;
}
