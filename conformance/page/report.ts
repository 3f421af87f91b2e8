// What reports/page_data.cpp puts into the page.

import type { Names, Row } from "../../host/pages/src/traffic/row.ts";

// The checker gives "FAIL" and the like for a blocker, and for a fault of another revision. The page relabels those.
export type Label = "BLOCKER" | "ALSO" | "FAIL" | "STALE" | "WARN" | "NOTE" | "KNOWN" | "blocked" | "skipped" | "ok";

export interface Failure {
  cause: string; // Empty unless the run has shown one.
  fix: string;
  stderr: string[];
  repeat: string;
  evidence?: { text: string; mark?: number };
}

export interface Rule {
  id: string;
  label: Label;
  level: "must" | "should" | "info";
  requirement: string;
  clause: string; // A key of `clauses`.
  message: string; // Empty for a pass.
  onlyWatches: boolean;
  rows: Row[];
  blockedBy?: string;
  failure?: Failure;
}

export interface Report {
  plugin: string;
  suite: string;
  conformant: boolean;
  accepted: boolean; // Whether the exit status is 0.
  remarks: string[];
  seconds: number;
  checkerVersion: string;
  command: string;
  names: Names;
  rules: Rule[];
  blockers: Rule[]; // Failures that block a selected rule, and are not selected.
  otherRevisions: { revision: string; rules: Rule[] }[];
  clauses: Record<string, { heading: string; markdown: string }>; // By their place in the manual.
}
