import { fill, h } from "../../../pages/src/dom.ts";
import { asObject, asText, type JsonObject } from "../../../pages/src/json.ts";
import { placeholder } from "../../../pages/src/widgets.ts";
import type { Feed } from "../feed.ts";
import { availabilityNotice } from "../problems.ts";
import type { LiveTraffic } from "../traffic.ts";
import { callForm, withRawMember } from "./call_form.ts";
import type { Credentials } from "./credentials.ts";
import { CallHistory } from "./history.ts";
import { ToolEditor } from "./tool_editor.ts";
import { ToolList } from "./tool_list.ts";

// The tools, a form for the chosen one, and the calls so far. What was typed outlives a restart.
export class ToolsView {
  readonly element: HTMLElement;
  #tools: JsonObject[] = [];
  #catalogue = "";
  #chosen = "";
  #editor?: ToolEditor;
  #drafts = new Map<string, string>();
  #list = new ToolList((name) => this.#choose(name));
  #editorArea = h("div");
  #workbench: HTMLElement;
  #noTools = h(
    "div",
    { className: "card", hidden: true },
    placeholder("It offers no tools", "Any that it adds appear here."),
  );

  constructor(feed: Feed, traffic: LiveTraffic, credentials: Credentials) {
    const history = new CallHistory(feed, traffic, {
      title: "Calls",
      advice: "Each call that you make is listed here, with its result.",
      bodyOf: ({ name, input }) => withRawMember({ tool: name, credentials: credentials.values }, "arguments", input),
      edit: ({ name, input }) => {
        this.#choose(name, input);
        this.#editor?.focus();
      },
    });
    const call = () => history.make({ name: this.#chosen, input: this.#editor?.input ?? "" });
    const form = callForm(feed, "Call", call, this.#editorArea, credentials.element);
    this.#workbench = h(
      "div",
      { className: "workbench", hidden: true },
      this.#list.element,
      h("div", "stack", form, history.element),
    );
    this.element = h("div", "stack", availabilityNotice(feed), this.#noTools, this.#workbench);

    feed.on("status", () => {
      const instance = feed.runningInstance;
      if (!instance?.tools) return;
      credentials.offer(instance.credentials);
      this.#showTools(instance.tools.map(asObject));
    });
  }

  #showTools(tools: JsonObject[]): void {
    const catalogue = JSON.stringify(tools);
    if (catalogue === this.#catalogue) return;
    this.#tools = tools;
    this.#catalogue = catalogue;
    this.#workbench.hidden = tools.length === 0;
    this.#noTools.hidden = tools.length > 0;
    this.#list.show(tools);
    this.#choose(tools.some(({ name }) => name === this.#chosen) ? this.#chosen : asText(tools[0]?.name));
  }

  #choose(name: string, input?: string): void {
    if (this.#editor) this.#drafts.set(this.#chosen, this.#editor.input);
    const gone = { name, description: "The plugin no longer offers this tool." };
    const tool = this.#tools.find((each) => each.name === name) ?? gone;
    this.#chosen = name;
    this.#editor = new ToolEditor(tool, input ?? this.#drafts.get(name) ?? "{}");
    fill(this.#editorArea, this.#editor.element);
    this.#list.mark(name);
  }
}
