import { h } from "../../host/pages/src/dom.ts";
import { rowHas, type TrafficView } from "../../host/pages/src/traffic/view.ts";
import { badge, disclosure } from "../../host/pages/src/widgets.ts";
import { shortened } from "../../host/pages/src/wording.ts";
import { LABELS, needsAttention } from "./labels.ts";
import type { Report, Rule } from "./report.ts";
import { conversationOf, ruleBody } from "./rule_body.ts";

const GIST_CHARACTERS = 300;

// One rule as a line that opens.
export class RuleCard {
  readonly rule: Rule;
  readonly element: HTMLDetailsElement;
  #ownWords: string;
  #foundInConversation = Object.assign(badge("in its conversation", "info"), { hidden: true });
  #conversation?: TrafficView; // Once it has been opened.
  #conversationSearch = "";

  constructor(rule: Rule, anchor: string, report: Report) {
    this.rule = rule;
    const { failure } = rule;
    const words = [rule.id, rule.requirement, rule.message, rule.clause, failure?.cause, failure?.fix];
    this.#ownWords = [...words, failure?.evidence?.text, ...(failure?.stderr ?? [])].join("\n").toLowerCase();

    const { word, tone } = LABELS[rule.label];
    const summary = [
      badge(word, tone),
      h("code", "id", rule.id),
      h("span", "level muted", rule.level),
      h("span", "gist muted", shortened(rule.message || rule.requirement, GIST_CHARACTERS)),
      this.#foundInConversation,
    ];
    this.element = disclosure("rule", summary, () => {
      this.#conversation = conversationOf(rule, report);
      this.#conversation?.searchFor(this.#conversationSearch);
      return ruleBody(rule, anchor, report, this.#conversation);
    });
    this.element.id = anchor;
    if (needsAttention(rule.label)) this.element.open = true;
  }

  // Hides it unless it is wanted and has the words, which are in lower case. Gives whether it is shown.
  filter(isWanted: boolean, words: string): boolean {
    const isInOwnWords = this.#ownWords.includes(words);
    const isInConversation = isWanted && !isInOwnWords && this.rule.rows.some((row) => rowHas(row, words));
    const search = isInConversation ? words : "";
    if (search !== this.#conversationSearch) this.#conversation?.searchFor(search);
    this.#conversationSearch = search;
    this.#foundInConversation.hidden = !isInConversation;
    this.element.hidden = !(isWanted && (isInOwnWords || isInConversation));
    return !this.element.hidden;
  }
}
