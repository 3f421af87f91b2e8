// The rules by what became of them, with those that need attention first.

import { h } from "../../host/pages/src/dom.ts";
import type { Filter } from "./filter.ts";
import { LABELS, LABELS_IN_ORDER } from "./labels.ts";
import type { Report, Rule } from "./report.ts";
import { RuleCard } from "./rule_card.ts";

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

export function groupsOf(report: Report): Group[] {
  // With --only, the few that were asked for are what the reader has come to see.
  const isShort = report.rules.length <= 10;
  const byLabel: Contents[] = LABELS_IN_ORDER.map((label) => ({
    ...LABELS[label],
    rules: report.rules.filter((rule) => rule.label === label),
    startsOpen: isShort || !["blocked", "skipped", "ok"].includes(label),
  }));
  const blockers: Contents = {
    heading: "Mend these first",
    about: "They were not selected, but block a rule that was.",
    rules: report.blockers,
    startsOpen: true,
  };
  const otherRevisions: Contents[] = report.otherRevisions.map(({ revision, rules }) => ({
    heading: `Only in revision ${revision}`,
    about: "It speaks that revision too. These do not count in the verdict.",
    rules,
    startsOpen: true,
    anchorPrefix: `${revision}/`,
  }));
  const all = byLabel.toSpliced(LABELS_IN_ORDER.indexOf("blocked"), 0, blockers, ...otherRevisions);
  return all.filter(({ rules }) => rules.length > 0).map((contents) => new Group(contents, report));
}
