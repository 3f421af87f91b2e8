// What the agent asks of the user: permissions, and a login.

import { type Child, fill, h } from "../../../pages/src/dom.ts";
import { asList, asObject, asText, type JsonObject } from "../../../pages/src/json.ts";
import { button } from "../../../pages/src/widgets.ts";
import type { Failure } from "../api.ts";
import type { Agent, WaitingPermission } from "./agent.ts";
import { toolCallDetails } from "./tool_call.ts";

export interface Answering {
  run(work: () => Promise<void>): void; // It shows a failure.
  onAnswered(answer: string): void;
}

function question(title: Child, details: Child, buttons: Child): HTMLElement {
  return h("fieldset", "question stack", h("legend", {}, title), details, h("div", "actions", buttons));
}

export class Questions {
  readonly element = h("div", { className: "questions stack", ariaLive: "polite" });
  #answering: Answering;
  #permissions = new Map<string, HTMLElement>();
  #login?: HTMLElement;
  #latestList = 0; // Counts the requests for the list, so that the answer to an older one is dropped.

  constructor(answering: Answering) {
    this.#answering = answering;
  }

  get isWaiting(): boolean {
    return this.#permissions.size > 0;
  }

  clear(): void {
    this.#latestList += 1;
    this.#permissions.clear();
    fill(this.element);
  }

  // Asks the host, since a request in a turn's stream may have been answered long ago.
  async showPermissions(agent: Agent): Promise<void> {
    this.#latestList += 1;
    const list = this.#latestList;
    const waiting = await agent.permissions();
    if (list !== this.#latestList) return;
    for (const [id, element] of this.#permissions) {
      if (waiting.some(({ permissionId }) => permissionId === id)) continue;
      element.remove();
      this.#permissions.delete(id);
    }
    for (const request of waiting) {
      if (this.#permissions.has(request.permissionId)) continue;
      const element = this.#permission(agent, request);
      this.element.append(element);
      this.#permissions.set(request.permissionId, element);
    }
  }

  // Offers the agent's ways to log in, if the failure has any.
  showLogins(agent: Agent, failure: Failure | undefined): void {
    this.#login?.remove();
    const methods = asList(failure?.details?.authMethods).map(asObject);
    if (methods.length === 0) return;
    const progress = h("p", "muted", "Choose a way, and then send your message again.");
    const logIn = async (methodId: string) => {
      progress.textContent = "Logging in… The agent may be waiting for you elsewhere, such as in a new window.";
      try {
        await agent.logIn(methodId);
        this.#login?.remove();
      } finally {
        progress.textContent = "That did not work. Choose a way to try again.";
      }
    };
    const buttons = methods.map(({ id, name }) =>
      button(asText(name ?? id), () => this.#answering.run(() => logIn(asText(id)))),
    );
    this.#login = this.element.appendChild(question("The agent needs a login", progress, buttons));
  }

  #permission(agent: Agent, request: WaitingPermission): HTMLElement {
    const { toolCall, options } = asObject(request.permission);
    const subject = asText(asObject(toolCall).title) || "to use a tool";
    const choice = ({ optionId, name, kind }: JsonObject) => {
      const label = asText(name ?? optionId);
      const answer = async () => {
        this.#answering.onAnswered(`You chose “${label}” for: ${subject}`);
        await agent.answer(request, optionId).finally(() => this.showPermissions(agent));
      };
      return button(label, () => this.#answering.run(answer), kind === "allow_once" ? "primary" : "");
    };
    const title = ["It asks for permission: ", h("bdi", {}, subject)];
    return question(title, toolCallDetails(asObject(toolCall)), asList(options).map(asObject).map(choice));
  }
}
