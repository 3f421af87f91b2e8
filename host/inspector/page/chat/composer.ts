import { h } from "../../../pages/src/dom.ts";
import { button } from "../../../pages/src/widgets.ts";

// Where the user writes a message, and stops a turn.
export class Composer {
  readonly element: HTMLFormElement;
  readonly input = h("textarea", { rows: 1, ariaLabel: "Message", placeholder: "Message the agent" });
  #send = h("button", { type: "submit", className: "primary" }, "Send");
  #cancel: HTMLButtonElement;
  #canSend = false;

  constructor(actions: { send(text: string): void; cancel(): void }) {
    this.#cancel = button("Cancel", actions.cancel);
    this.element = h("form", "composer", this.input, this.#send, this.#cancel);
    this.element.onsubmit = (event) => {
      event.preventDefault();
      if (this.#canSend && this.input.value.trim() !== "") actions.send(this.input.value);
    };
    this.input.onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.element.requestSubmit();
    };
  }

  show({ canSend, canCancel }: { canSend: boolean; canCancel: boolean }): void {
    const hadFocus = this.element.contains(document.activeElement);
    this.#canSend = canSend;
    this.#send.ariaDisabled = String(!canSend);
    this.#send.hidden = canCancel;
    this.#cancel.hidden = !canCancel;
    if (hadFocus && document.activeElement instanceof HTMLElement && document.activeElement.hidden) this.input.focus();
  }
}
