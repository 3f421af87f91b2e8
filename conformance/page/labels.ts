import type { Tone } from "../../host/pages/src/widgets.ts";
import type { Label } from "./report.ts";

interface Meaning {
  word: string;
  tone: Tone;
  heading: string;
  about: string;
}

// In the order of the page.
export const LABELS: Record<Label, Meaning> = {
  FAIL: { word: "Failed", tone: "bad", heading: "Failures", about: "A real host would trip over these in normal use." },
  STALE: {
    word: "Stale",
    tone: "bad",
    heading: "Stale baseline entries",
    about: "The baseline lists these as failures, but they pass now.",
  },
  WARN: {
    word: "Warning",
    tone: "warn",
    heading: "Warnings",
    about: "These should be mended, but do not change the verdict.",
  },
  NOTE: { word: "Note", tone: "info", heading: "Notes", about: "For your information." },
  KNOWN: {
    word: "Known",
    tone: "info",
    heading: "Known failures",
    about: "The baseline lists these, so they do not fail the run.",
  },
  BLOCKER: {
    word: "In the way",
    tone: "bad",
    heading: "Mend these first",
    about: "They were not selected, but block a rule that was.",
  },
  ALSO: {
    word: "Other revision",
    tone: "warn",
    heading: "Only in revision",
    about: "It speaks that revision too. These do not count in the verdict.",
  },
  blocked: {
    word: "Blocked",
    tone: "plain",
    heading: "Blocked",
    about: "These can be judged once another failure is mended.",
  },
  skipped: {
    word: "Skipped",
    tone: "plain",
    heading: "Skipped",
    about: "These do not apply, or the options left them out.",
  },
  ok: { word: "Passed", tone: "good", heading: "Passed", about: "Each of these was tried." },
};

export const LABELS_IN_ORDER = Object.keys(LABELS) as Label[];

// Whether the reader has something to do about it.
export function needsAttention(label: Label): boolean {
  return !["KNOWN", "blocked", "skipped", "ok"].includes(label);
}
