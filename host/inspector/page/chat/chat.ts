import { fill, h } from "../../../pages/src/dom.ts";
import { button, labelled, notice, placeholder } from "../../../pages/src/widgets.ts";
import type { Feed } from "../feed.ts";
import { attempt, availabilityNotice, problemArea } from "../problems.ts";
import { Agent } from "./agent.ts";
import { Composer } from "./composer.ts";
import { Questions } from "./questions.ts";
import { Session, type Work } from "./session.ts";

const STATUSES: Record<Work, string> = {
  sending: "Waiting for the agent…",
  working: "The agent is working…",
  cancelling: "The agent was told to cancel, and has not ended its turn yet. Restart ends it at once.",
};
const WARNING = "Your first one opens a session. A real agent may cost money, and may change the files in its folder.";

export class ChatView {
  readonly element: HTMLElement;
  #feed: Feed;
  #session?: Session;
  #problem = problemArea();
  #questions = new Questions({
    run: (work) => this.#answer(work),
    onAnswered: (answer) => this.#session?.noteAnswer(answer),
  });
  #composer = new Composer({
    send: (text) => this.#send(text),
    cancel: () => this.#attempt(() => this.#session?.cancel()),
  });
  #folder = h("input", { className: "mono", spellcheck: false });
  #newChat = button("New chat", () => this.#beginAfresh(), "small");
  #status = h("span", { className: "muted", role: "status" });
  #sessions = h("div", "sessions");
  #opening = h(
    "div",
    "opening",
    placeholder("No messages yet", WARNING),
    labelled("The session's folder", this.#folder),
  );
  #log = h("div", { className: "log", tabIndex: 0, role: "group", ariaLabel: "The chat so far" });

  constructor(feed: Feed) {
    this.#feed = feed;
    fill(this.#log, this.#sessions, this.#opening);
    const footer = [h("div", "actions", this.#status, this.#newChat), this.#composer.element];
    this.element = h(
      "div",
      "chat",
      availabilityNotice(feed),
      this.#log,
      this.#problem,
      this.#questions.element,
      footer,
    );
    feed.on("status", () => this.#onStatus());
  }

  #onStatus(): void {
    const instance = this.#feed.runningInstance;
    if (!instance?.isAgent) {
      if (this.#feed.connection === "open") this.#questions.clear();
      this.#showActivity();
      return;
    }
    this.#folder.value ||= this.#feed.plugin?.workingFolder ?? "";
    const isRestarted = instance.id !== this.#session?.agent.instanceId;
    if (isRestarted && this.#session?.isOpen)
      this.#sessions.append(notice("plain", "The plugin was restarted, so a new session begins here."));
    if (isRestarted) this.#addSession(new Agent(instance.id));
    if (isRestarted || this.#session?.hasLostTrack) this.#attempt(() => this.#session?.resume());
    this.#refreshPermissions();
  }

  #addSession(agent: Agent): void {
    this.#session = new Session(agent, {
      onWorkChanged: () => this.#showActivity(),
      onQuestionsMayHaveChanged: () => this.#refreshPermissions(),
      onTurnEnded: (failure) => this.#questions.showLogins(agent, failure),
    });
    this.#sessions.append(this.#session.element);
  }

  #attempt(work: () => Promise<void> | undefined): Promise<void> {
    return attempt(this.#problem, async () => work());
  }

  #send(text: string): void {
    const onSent = () => {
      if (this.#composer.input.value === text) this.#composer.input.value = "";
      this.#log.scrollTop = 0;
    };
    this.#attempt(() => this.#session?.send(text, this.#folder.value.trim(), onSent));
  }

  // The button that had the focus is about to go.
  async #answer(work: () => Promise<void>): Promise<void> {
    this.#log.focus();
    await this.#attempt(work);
    this.#showActivity();
  }

  async #refreshPermissions(): Promise<void> {
    const agent = this.#session?.agent;
    // If the host has no list, the agent has ended, which the page says elsewhere.
    if (agent) await this.#questions.showPermissions(agent).catch(() => this.#questions.clear());
    this.#showActivity();
  }

  #beginAfresh(): void {
    fill(this.#sessions);
    fill(this.#problem);
    if (this.#session) this.#addSession(this.#session.agent);
    this.#showActivity();
    this.#composer.input.focus();
  }

  #showActivity(): void {
    const work = this.#session?.work;
    this.#composer.show({
      canSend: !work && this.#feed.runningInstance !== undefined,
      canCancel: work === "working" || work === "cancelling",
    });
    const isEmpty = this.#sessions.querySelector(".turns > *") === null;
    this.#opening.hidden = !isEmpty;
    this.#sessions.hidden = isEmpty;
    this.#newChat.hidden = isEmpty || work !== undefined;
    const status = this.#statusOf(work);
    if (this.#status.textContent !== status) this.#status.textContent = status;
  }

  #statusOf(work: Work | undefined): string {
    if (!work) return "";
    if (work === "working" && this.#questions.isWaiting) return "The agent waits for your answer.";
    return STATUSES[work];
  }
}
