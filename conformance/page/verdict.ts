import { codeBlock, withCopy } from "../../host/pages/src/code.ts";
import { h } from "../../host/pages/src/dom.ts";
import { disclosure, type Tone } from "../../host/pages/src/widgets.ts";
import { countOf, formatDuration } from "../../host/pages/src/wording.ts";
import type { Label, Report } from "./report.ts";

function findingsOf(report: Report): string {
  const nouns: [Label, string, string?][] = [
    ["FAIL", "failure"],
    ["STALE", "stale baseline entry", "stale baseline entries"],
    ["WARN", "warning"],
    ["KNOWN", "known failure"],
    ["blocked", "blocked rule"],
  ];
  const counted = nouns.flatMap(([label, singular, plural]) => {
    const count = report.rules.filter((rule) => rule.label === label).length;
    return count > 0 ? [countOf(count, singular, plural)] : [];
  });
  return counted.length > 0 ? `${new Intl.ListFormat("en-GB").format(counted)}.` : "No failure and no warning.";
}

// A baseline or --fail-on can set the exit status against the verdict.
function toneOf({ conformant, accepted }: Report): Tone {
  if (conformant !== accepted) return "warn";
  return conformant ? "good" : "bad";
}

export function verdictOf(report: Report): HTMLElement {
  const { conformant, accepted, command } = report;
  const run = `Checked in ${formatDuration(report.seconds)} by plugboard-check ${report.checkerVersion}`;
  return h(
    "header",
    `verdict card stack ${toneOf(report)}`,
    h(
      "h1",
      {},
      h("span", "word", conformant ? "Conformant" : "Not conformant"),
      " ",
      h("span", {}, h("bdi", {}, report.plugin), h("span", "muted", ` as ${report.suite}`)),
    ),
    h(
      "p",
      {},
      h("strong", {}, findingsOf(report), conformant && !accepted && " The run fails all the same."),
      " ",
      report.remarks.join(" "),
    ),
    disclosure("run", h("span", "muted", run), () => withCopy(codeBlock(command), "the command", command)),
  );
}
