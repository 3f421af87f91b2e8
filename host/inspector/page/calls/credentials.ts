import { fill, h } from "../../../pages/src/dom.ts";
import { button, labelled } from "../../../pages/src/widgets.ts";

// The credentials that go with each call of a tool. They stay in this page's memory.
export class Credentials {
  readonly element = h("details", "credentials");
  #inputs = new Map<string, HTMLInputElement>();
  #fields = h("div", "stack");
  #areCarried?: boolean;

  // `declared` is undefined for a dialect that cannot carry any.
  offer(declared: string[] | undefined): void {
    if (this.#areCarried !== (declared !== undefined)) {
      this.#areCarried = declared !== undefined;
      const elsewhere =
        "This dialect's calls carry none. The plugin inherits the environment of the inspector, so set them there.";
      fill(
        this.element,
        h("summary", {}, "Credentials"),
        h("div", "content stack", this.#areCarried ? [this.#fields, this.#adder()] : h("p", "muted", elsewhere)),
      );
    }
    for (const name of declared ?? []) this.#add(name);
  }

  // Those that are filled in.
  get values(): Record<string, string> {
    const filled = [...this.#inputs].filter(([, input]) => this.#areCarried && input.value !== "");
    return Object.fromEntries(filled.map(([name, input]) => [name, input.value]));
  }

  #add(name: string): HTMLInputElement {
    const known = this.#inputs.get(name);
    if (known) return known;
    const input = h("input", { type: "password", autocomplete: "off" });
    this.#inputs.set(name, input);
    this.#fields.append(labelled(h("code", {}, name), input));
    this.element.open = true;
    return input;
  }

  #adder(): HTMLElement {
    const name = h("input", {
      ariaLabel: "Name of a further credential",
      placeholder: "Another name",
      spellcheck: false,
    });
    const add = () => {
      if (name.value.trim() !== "") this.#add(name.value.trim()).focus();
      name.value = "";
    };
    name.onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      add();
    };
    return h("div", "actions", name, button("Add", add));
  }
}
