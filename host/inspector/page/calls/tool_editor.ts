import { jsonBlock } from "../../../pages/src/code.ts";
import { fill, h } from "../../../pages/src/dom.ts";
import { asObject, asText, type Json, type JsonObject, parseIfJson } from "../../../pages/src/json.ts";
import { badge, disclosure, labelled } from "../../../pages/src/widgets.ts";
import { schemaForm } from "../form/fields.ts";
import { JsonEditor } from "./json_editor.ts";

// One tool, and its arguments both as a form and as JSON. An edit of either shows in the other.
export class ToolEditor {
  readonly element: HTMLElement;
  #schema: Json | undefined;
  #form = h("div", "arguments stack");
  #json = new JsonEditor((value) => this.#showInForm(value));

  constructor(tool: JsonObject, input: string) {
    this.#schema = tool.inputSchema;
    this.#json.input.classList.add("tall");
    this.#json.text = input;
    this.#showInForm(parseIfJson(input));
    const hints = asObject(tool.annotations);
    this.element = h(
      "div",
      "stack",
      h(
        "div",
        "actions",
        h("h2", {}, h("code", {}, asText(tool.name))),
        hints.readOnlyHint === true && badge("read-only", "good"),
        hints.readOnlyHint !== true && hints.destructiveHint === true && badge("destructive", "warn"),
      ),
      tool.description !== undefined && h("p", { className: "description", tabIndex: 0 }, asText(tool.description)),
      h(
        "div",
        "halves",
        this.#form,
        h(
          "div",
          "stack",
          labelled("Arguments as JSON", this.#json.input),
          this.#json.problem,
          disclosure("", "Its declaration", () => jsonBlock(tool)),
        ),
      ),
    );
  }

  // JSON as it stands in the field, or empty.
  get input(): string {
    return this.#json.text;
  }

  focus(): void {
    this.#json.input.focus();
  }

  #showInForm(value: Json | undefined): void {
    fill(
      this.#form,
      schemaForm(this.#schema, value, (changed) => this.#json.show(changed)),
    );
  }
}
