// What the inspector knows, kept up to date by its one stream.

import { type Json, type JsonObject, parseJson } from "../../pages/src/json.ts";
import { Conversation } from "../../pages/src/traffic/conversation.ts";
import type { Row } from "../../pages/src/traffic/row.ts";
import { countOf } from "../../pages/src/wording.ts";
import { ApiError, type Failure, readLines } from "./api.ts";

const MAX_ROWS = 250_000;
const MAX_CHARACTERS = 128 * 1024 * 1024;
const RECONNECT_MILLISECONDS = 1000;

export interface Manifest {
  id: string;
  displayName: string;
  version: string;
  dialect: string;
  tellsOfCancel: boolean;
  command: string[];
  cwd: string;
  variables: string[];
  file: string; // Empty for a command.
  text: string; // Of that file, unless it lists other plugins too.
}

export interface Instance {
  id: string;
  pid: number; // 0 if it has no process.
  isAgent: boolean;
  terms?: JsonObject;
  tools?: Json[];
  credentials?: string[]; // Those that it declares, if its calls can carry any.
}

export interface Plugin {
  name: string;
  state: "starting" | "running" | "failed" | "stopping" | "paused";
  firstRow: number; // Since its latest start.
  workingFolder: string; // The inspector's own.
  manifest?: Manifest;
  instance?: Instance;
  waiting?: string;
  failure?: Failure;
}

export interface Check {
  state: "none" | "running" | "done" | "cancelled" | "failed";
  run: number;
  progress?: { done: number; total: number; running: string[]; revision?: string };
  reason?: string;
}

type FeedLine = { row: Row } | { plugin: Plugin } | { check: Check };

export class Feed {
  // "refused" means that another inspector has taken the port.
  connection: "connecting" | "open" | "lost" | "refused" = "connecting";
  plugin?: Plugin;
  check: Check = { state: "none", run: 0 };
  readonly traffic = new Conversation();
  // Since the latest start, so that they go once the plugin is mended.
  latestFaults: Row[] = [];
  #listeners = { status: [] as (() => void)[], traffic: [] as (() => void)[] };
  #nextRow = 0;
  #characters = 0;

  // "status" is all but the traffic. The listener is also called at once.
  on(change: "status" | "traffic", listener: () => void): void {
    this.#listeners[change].push(listener);
    listener();
  }

  // Only while it can be called.
  get runningInstance(): Instance | undefined {
    return this.connection === "open" && this.plugin?.state === "running" ? this.plugin.instance : undefined;
  }

  // Also whether a check can start.
  get canRestart(): boolean {
    return this.connection === "open" && this.plugin?.state !== "stopping" && this.plugin?.state !== "paused";
  }

  async follow(): Promise<void> {
    while (this.connection !== "refused") {
      const error = await readLines("feed", (lines) => this.#take(lines)).catch((thrown: unknown) => thrown);
      this.connection = error instanceof ApiError && error.failure.code === "unauthorized" ? "refused" : "lost";
      this.#announce("status");
      await new Promise((resume) => setTimeout(resume, RECONNECT_MILLISECONDS));
    }
  }

  #take(lines: string[]): void {
    for (const text of lines) {
      // A row has no JSON of the plugin's, and so can take the quick way.
      const line = (text.trimStart().startsWith('{"row"') ? JSON.parse(text) : parseJson(text)) as FeedLine;
      if ("row" in line) {
        this.#addRow(line.row);
        continue;
      }
      Object.assign(this, line);
      this.latestFaults = this.latestFaults.filter((row) => this.#isSinceStart(row));
      this.connection = "open";
      this.#announce("status");
    }
    this.#announce("traffic");
  }

  #addRow(row: Row): void {
    // After a reconnect, all that is kept comes again.
    if (row.number < this.#nextRow) return;
    if (row.number > this.#nextRow) this.traffic.add(gapBefore(row, row.number - this.#nextRow));
    this.traffic.add(row);
    if (row.fault && this.#isSinceStart(row)) this.latestFaults.push(row);
    this.#nextRow = row.number + 1;
    this.#characters += row.text.length;
    if (this.traffic.rows.length > MAX_ROWS || this.#characters > MAX_CHARACTERS) this.#dropOldestTenth();
  }

  #isSinceStart(row: Row): boolean {
    return row.number >= (this.plugin?.firstRow ?? 0);
  }

  #dropOldestTenth(): void {
    const count = Math.ceil(this.traffic.rows.length / 10);
    const oldestKept = this.traffic.rows[count] as Row;
    this.traffic.replaceOldest(count, gapBefore(oldestKept, oldestKept.number));
    this.latestFaults = this.latestFaults.filter((row) => row.number >= oldestKept.number);
    this.#characters = this.traffic.rows.reduce((sum, row) => sum + row.text.length, 0);
  }

  #announce(change: "status" | "traffic"): void {
    for (const listener of this.#listeners[change]) listener();
  }
}

function gapBefore(row: Row, count: number): Row {
  const text = `${countOf(count, "earlier entry is", "earlier entries are")} no longer kept`;
  return { number: row.number - 1, at: row.at, kind: "note", text };
}
