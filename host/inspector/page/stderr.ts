import { codeBlock } from "../../pages/src/code.ts";
import { fill, h, oncePerFrame } from "../../pages/src/dom.ts";
import { shortened } from "../../pages/src/wording.ts";
import type { Feed } from "./feed.ts";

const MAX_LINES = 200;
const MAX_LINE_CHARACTERS = 2000;

// The last of the plugin's stderr since its latest start.
export function stderrCard(feed: Feed): HTMLElement {
  const block = codeBlock();
  block.classList.add("tail");
  const silence = h("p", "muted", "It has written no line there since its start.");
  let lines: string[] = [];
  let firstRow = -1;
  let nextRow = 0;

  // It reads each row once.
  const catchUp = () => {
    const latestStart = feed.plugin?.firstRow ?? 0;
    const isNewStart = firstRow !== latestStart;
    if (isNewStart) {
      firstRow = latestStart;
      nextRow = latestStart;
      lines = [];
    }
    const rows = feed.traffic.rows.slice(feed.traffic.indexOf(nextRow));
    const last = rows.at(-1);
    if (last) nextRow = last.number + 1;
    const logged = rows.filter((row) => row.from === "stderr").slice(-MAX_LINES);
    if (logged.length === 0 && !isNewStart) return;
    lines = [...lines, ...logged.map((row) => shortened(row.text, MAX_LINE_CHARACTERS))].slice(-MAX_LINES);
    fill(block, h("span", {}, lines.join("\n")));
    block.hidden = lines.length === 0;
    silence.hidden = lines.length > 0;
  };
  feed.on("traffic", oncePerFrame(catchUp));
  return h("div", "card stack", h("h2", {}, "Stderr"), block, silence);
}
