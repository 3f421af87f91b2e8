import { fill, h } from "../../../pages/src/dom.ts";
import { asObject, type JsonObject } from "../../../pages/src/json.ts";
import { ApiError, type Failure, failureOf } from "../api.ts";
import type { Agent, Turn } from "./agent.ts";
import { TurnView } from "./turn.ts";

export type Work = "sending" | "working" | "cancelling";

export interface SessionListener {
  onWorkChanged(): void;
  onQuestionsMayHaveChanged(): void;
  onTurnEnded(failure: Failure | undefined): void;
}

// One session with an agent, and its turns. The host keeps those, so they can be shown again.
export class Session {
  readonly element = h("div", "turns");
  readonly agent: Agent;
  work?: Work;
  // The connection broke while a turn was followed, which `resume` mends.
  hasLostTrack = false;
  #listener: SessionListener;
  #id?: string;
  #latestTurn?: TurnView;

  constructor(agent: Agent, listener: SessionListener) {
    this.agent = agent;
    this.#listener = listener;
  }

  get isOpen(): boolean {
    return this.#id !== undefined;
  }

  // Shows its turns afresh. One that is not open becomes the agent's latest session, if there is any.
  async resume(): Promise<void> {
    this.hasLostTrack = false;
    await this.#doing("sending", async () => {
      const turns = await this.agent.turns();
      this.#id ??= turns.at(-1)?.agentSessionId;
      fill(this.element);
      for (const turn of turns) {
        if (turn.agentSessionId === this.#id) await this.#follow(turn);
      }
    });
  }

  async send(text: string, folder: string, onSent: () => void): Promise<void> {
    await this.#doing("sending", async () => {
      if (this.#id === undefined) {
        this.#id = await this.agent.newSession(folder);
        this.element.append(h("p", "muted session", "A new session in ", h("code", {}, folder)));
      }
      const turn = await this.agent.prompt(this.#id, text);
      onSent();
      await this.#follow(turn);
    });
  }

  async cancel(): Promise<void> {
    if (this.#id === undefined || !this.work) return;
    this.#setWork("cancelling");
    await this.agent.cancel(this.#id);
  }

  noteAnswer(answer: string): void {
    this.#latestTurn?.note(answer);
  }

  async #doing(work: Work, steps: () => Promise<void>): Promise<void> {
    this.#setWork(work);
    try {
      await steps();
    } catch (error) {
      this.hasLostTrack = !(error instanceof ApiError);
      this.#listener.onTurnEnded(failureOf(error));
      throw error;
    } finally {
      this.#setWork(undefined);
    }
  }

  #setWork(work: Work | undefined): void {
    this.work = work;
    this.#listener.onWorkChanged();
  }

  async #follow(turn: Turn): Promise<void> {
    const view = new TurnView(turn.prompt);
    this.#latestTurn = view;
    this.element.append(view.element);
    this.#setWork("working");
    await this.agent.follow(turn, (line) => this.#show(line, view));
    this.#listener.onTurnEnded(view.failure);
  }

  #show(line: JsonObject, view: TurnView): void {
    view.show(line);
    const isUpdate = asObject(line.data).type === "session_update";
    if (!isUpdate) this.#listener.onQuestionsMayHaveChanged();
  }
}
