// The rules by what became of them, with those that need attention first.

import { h } from "../../host/pages/src/dom.ts";
import type { Filter } from "./filter.ts";
import { LABELS, LABELS_IN_ORDER, needsAttention } from "./labels.ts";
import type { Label, Report, Rule } from "./report.ts";
import { RuleCard } from "./rule_card.ts";

const FEW_RULES = 10;

interface Contents {
  heading: string;
  about: string;
  rules: Rule[];
  startsOpen: boolean;
  anchorPrefix?: string;
}

export class Group {
  readonly element: HTMLDetailsElement;
  readonly cards: RuleCard[];
  #count = h("span", "muted");
  #startsOpen: boolean;

  constructor({ heading, about, rules, startsOpen, anchorPrefix = "" }: Contents, report: Report) {
    this.cards = rules.map((rule) => new RuleCard(rule, anchorPrefix + rule.id, report));
    this.#startsOpen = startsOpen;
    this.element = h(
      "details",
      "group",
      h("summary", {}, h("h2", {}, heading, " ", this.#count), h("span", "muted", about)),
      h(
        "div",
        "card",
        this.cards.map((card) => card.element),
      ),
    );
  }

  // Gives the number of rules that are left.
  filter({ labels, search }: Filter): number {
    const words = search.trim().toLowerCase();
    const shown = this.cards.filter((card) => card.filter(labels?.includes(card.rule.label) ?? true, words));
    this.#count.textContent = String(shown.length);
    this.element.hidden = shown.length === 0;
    this.element.open = this.#startsOpen || labels !== undefined || words !== "";
    return shown.length;
  }
}

function contentsWith(label: Label, report: Report): Contents[] {
  const relabelled = (rules: Rule[]) => rules.map((rule) => ({ ...rule, label }));
  // With --only, the few that were asked for are what the reader has come to see.
  const startsOpen = report.rules.length <= FEW_RULES || needsAttention(label) || label === "KNOWN";
  const usual = { ...LABELS[label], startsOpen };
  if (label === "BLOCKER") return [{ ...usual, rules: relabelled(report.blockers) }];
  if (label !== "ALSO") return [{ ...usual, rules: report.rules.filter((rule) => rule.label === label) }];
  return report.otherRevisions.map(({ revision, rules }) => ({
    ...usual,
    heading: `${usual.heading} ${revision}:`,
    rules: relabelled(rules),
    anchorPrefix: `${revision}/`,
  }));
}

export function groupsOf(report: Report): Group[] {
  const all = LABELS_IN_ORDER.flatMap((label) => contentsWith(label, report));
  return all.filter(({ rules }) => rules.length > 0).map((contents) => new Group(contents, report));
}
