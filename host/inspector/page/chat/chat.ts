import { fill, h } from "../../../pages/src/dom.ts";
import { asObject, type JsonObject } from "../../../pages/src/json.ts";
import { button, labelled, notice, placeholder } from "../../../pages/src/widgets.ts";
import { failureOf } from "../api.ts";
import type { Feed } from "../feed.ts";
import { attempt, availabilityNotice, problemArea } from "../problems.ts";
import { Agent, type Turn } from "./agent.ts";
import { Composer } from "./composer.ts";
import { Questions } from "./questions.ts";
import { TurnView } from "./turn.ts";

// A chat with the agent. The host keeps its turns, so a reload shows the latest session again.
export class ChatView {
  readonly element: HTMLElement;
  #feed: Feed;
  #agent?: Agent;
  #sessionId?: string;
  #work?: "sending" | "working";
  #problem = problemArea();
  #questions = new Questions((work) => this.#answer(work));
  #composer = new Composer({
    send: (text) => this.#attempt(() => this.#send(text)),
    cancel: () => this.#attempt(() => this.#cancel()),
  });
  #folder = h("input", { className: "mono", spellcheck: false });
  #newChat = button("New chat", () => this.#beginAfresh(), "small");
  #status = h("span", { className: "muted", role: "status" });
  #turns = h("div", "turns");
  #opening = h(
    "div",
    "opening",
    placeholder(
      "No messages yet",
      "Your first one opens a session. A real agent may cost money, and may change the files in its folder.",
    ),
    labelled("The session's folder", this.#folder),
  );
  #log = h(
    "div",
    { className: "log", tabIndex: 0, role: "group", ariaLabel: "The chat so far" },
    this.#turns,
    this.#opening,
  );

  constructor(feed: Feed) {
    this.#feed = feed;
    const footer = h("div", "actions", this.#status, this.#newChat);
    this.element = h(
      "div",
      "chat",
      availabilityNotice(feed),
      this.#log,
      this.#problem,
      this.#questions.element,
      footer,
      this.#composer.element,
    );
    feed.on("status", () => this.#onStatus());
  }

  #onStatus(): void {
    const instance = this.#feed.runningInstance;
    if (instance?.isAgent && instance.id !== this.#agent?.instanceId) {
      if (this.#sessionId !== undefined)
        this.#turns.append(notice("plain", "The plugin was restarted, so a new session begins here."));
      this.#agent = new Agent(instance.id);
      this.#sessionId = undefined;
      this.#folder.value ||= this.#feed.plugin?.workingFolder ?? "";
      this.#attempt(() => this.#resume());
    }
    if (instance?.isAgent) this.#refreshPermissions();
    else if (this.#feed.connection === "open") this.#questions.clear();
    this.#showActivity();
  }

  #attempt(work: () => Promise<void>): Promise<void> {
    return attempt(this.#problem, work);
  }

  // The button that had the focus is about to go.
  async #answer(work: () => Promise<void>): Promise<void> {
    this.#log.focus();
    await this.#attempt(work);
    this.#showActivity();
  }

  async #refreshPermissions(): Promise<void> {
    // If the host has no list, the agent has ended, which the page says elsewhere.
    if (this.#agent) await this.#questions.showPermissions(this.#agent).catch(() => this.#questions.clear());
    this.#showActivity();
  }

  async #resume(): Promise<void> {
    const agent = this.#agent;
    const turns = (await agent?.turns()) ?? [];
    if (!agent || this.#work || turns.length === 0) return;
    this.#sessionId = turns.at(-1)?.agentSessionId;
    for (const turn of turns) {
      if (turn.agentSessionId === this.#sessionId) await this.#follow(agent, turn);
    }
  }

  async #send(text: string): Promise<void> {
    const agent = this.#agent;
    if (!agent) return;
    this.#showActivity("sending");
    try {
      this.#sessionId ??= await agent.newSession(this.#folder.value.trim());
      const turn = await agent.prompt(this.#sessionId, text);
      if (this.#composer.input.value === text) this.#composer.input.value = "";
      this.#log.scrollTop = 0;
      await this.#follow(agent, turn);
    } catch (error) {
      this.#questions.showLogins(agent, failureOf(error));
      throw error;
    } finally {
      this.#work = undefined;
      this.#showActivity();
    }
  }

  async #follow(agent: Agent, turn: Turn): Promise<void> {
    const view = new TurnView(turn.prompt);
    this.#turns.append(view.element);
    this.#showActivity("working");
    try {
      await agent.follow(turn, (line) => this.#show(line, view));
    } finally {
      this.#work = undefined;
      this.#questions.showLogins(agent, view.failure);
      this.#showActivity();
    }
  }

  #show(line: JsonObject, view: TurnView): void {
    view.show(line);
    const mayAsk = line.type === "gap" || asObject(line.data).type === "permission_request";
    const mayEndQuestion = this.#questions.isWaiting && line.type !== "data";
    if (mayAsk || mayEndQuestion) this.#refreshPermissions();
  }

  async #cancel(): Promise<void> {
    if (this.#sessionId !== undefined) await this.#agent?.cancel(this.#sessionId);
  }

  #beginAfresh(): void {
    this.#sessionId = undefined;
    fill(this.#turns);
    fill(this.#problem);
    this.#showActivity();
    this.#composer.input.focus();
  }

  #showActivity(work = this.#work): void {
    this.#work = work;
    this.#composer.show(work ?? (this.#feed.runningInstance ? "idle" : "unavailable"));
    const hasTurns = this.#turns.hasChildNodes();
    this.#opening.hidden = hasTurns;
    this.#newChat.hidden = !hasTurns || work !== undefined;
    const statuses = {
      sending: "Sending…",
      working: this.#questions.isWaiting ? "The agent waits for your answer." : "The agent is working…",
    };
    const status = work ? statuses[work] : "";
    if (this.#status.textContent !== status) this.#status.textContent = status;
  }
}
