import { h, newId } from "../../../pages/src/dom.ts";
import { formatJson, type Json, parseJson } from "../../../pages/src/json.ts";

// A field for JSON, which says at once if what it has is none. It may also be empty.
export class JsonEditor {
  readonly input = h("textarea", { className: "mono", spellcheck: false, autocapitalize: "off", id: newId() });
  readonly problem = h("p", { className: "mistake", id: newId(), ariaLive: "polite" });

  // `onEdit` comes for each edit that leaves it valid.
  constructor(onEdit: (value: Json | undefined) => void = () => {}) {
    this.input.setAttribute("aria-describedby", this.problem.id);
    this.input.oninput = () => {
      const read = this.#read();
      if (read) onEdit(read.value);
    };
  }

  // Without the white space around it, which includes a byte order mark.
  get text(): string {
    return this.input.value.trim();
  }

  set text(text: string) {
    this.input.value = text;
    this.#read();
  }

  show(value: Json | undefined): void {
    this.text = formatJson(value);
  }

  #read(): { value: Json | undefined } | undefined {
    try {
      const value = this.text === "" ? undefined : parseJson(this.text);
      this.#complain("");
      return { value };
    } catch (error) {
      this.#complain(`This is not JSON: ${error instanceof Error ? error.message : error}`);
      return undefined;
    }
  }

  // That also keeps its form from being sent.
  #complain(message: string): void {
    this.input.setCustomValidity(message);
    this.input.ariaInvalid = String(message !== "");
    this.problem.textContent = message;
  }
}
