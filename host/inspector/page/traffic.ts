// The live traffic, with its count for the link to it.

import { fill, h, oncePerFrame } from "../../pages/src/dom.ts";
import type { Row } from "../../pages/src/traffic/row.ts";
import { TrafficView } from "../../pages/src/traffic/view.ts";
import { badge, button } from "../../pages/src/widgets.ts";
import { countOf } from "../../pages/src/wording.ts";
import type { Feed } from "./feed.ts";

export class LiveTraffic {
  readonly counter = h("span");
  #feed: Feed;
  #view: TrafficView;

  constructor(feed: Feed) {
    this.#feed = feed;
    const download = h("a", { className: "button", href: "transcript", download: "transcript.jsonl" }, "Download");
    download.title = "The transcript of one process: that of the selected entry, or else the latest";
    download.onclick = () => {
      download.href = this.#view.selected ? `transcript?row=${this.#view.selected.number}` : "transcript";
    };
    const latest = button("Follow the latest", () => this.#view.follow());
    this.#view = new TrafficView(feed.traffic, { host: "host", plugin: "plugin" }, [latest, download]);
    this.#view.follow();

    const refresh = oncePerFrame(() => {
      this.#view.refresh();
      const faults = feed.latestFaults.length;
      fill(this.counter, faults > 0 && [" ", badge(countOf(faults, "fault"), "bad")]);
      download.hidden = feed.connection !== "open" || !feed.traffic.rows.some((row) => row.from);
    });
    feed.on("traffic", refresh);
    feed.on("status", refresh);
  }

  get element(): HTMLElement {
    return this.#view.element;
  }

  // The host's first request from that row on.
  showRequestFrom(number: number): void {
    const { traffic } = this.#feed;
    const later = traffic.rows.slice(traffic.indexOf(number));
    const row = later.find(({ from, kind }) => from === "host" && kind === "request") ?? later[0];
    if (row) this.show(row);
  }

  show(row: Row): void {
    location.hash = "traffic";
    this.#view.goTo(row);
  }
}
