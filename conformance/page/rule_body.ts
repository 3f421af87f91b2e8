// All that is known of one rule: from what was found to its fix, then its clause and its conversation.

import { codeBlock, markedText, withCopy } from "../../host/pages/src/code.ts";
import { type Child, h } from "../../host/pages/src/dom.ts";
import { Conversation } from "../../host/pages/src/traffic/conversation.ts";
import { TrafficView } from "../../host/pages/src/traffic/view.ts";
import { disclosure, facts, notice } from "../../host/pages/src/widgets.ts";
import { markdown } from "./markdown.ts";
import type { Failure, Report, Rule } from "./report.ts";

type Fact = [name: string, value: Child];

function fixOf(text: Child): Fact {
  return ["Fix", notice("good", text)];
}

function failureFacts(rule: Rule, { evidence, stderr, cause, fix, repeat }: Failure): Fact[] {
  return [
    ["Found", rule.message],
    ["Bytes", evidence && codeBlock(markedText(evidence.text, evidence.mark))],
    ["Stderr", stderr.length > 0 && codeBlock(stderr.join("\n"))],
    ["Cause", cause],
    fixOf(fix),
    ["Repeat", repeat && withCopy(codeBlock(repeat), "the repeat command", repeat)],
  ];
}

function blockedFacts(rule: Rule, report: Report): Fact[] {
  const blocker = [...report.rules, ...report.blockers].find(({ id }) => id === rule.blockedBy);
  if (!blocker?.failure) return [["Not judged", rule.message]];
  return [
    ["Blocked by", [h("a", { href: `#${blocker.id}` }, h("code", {}, blocker.id)), `: ${blocker.message}`]],
    fixOf(blocker.failure.fix),
  ];
}

function staleFacts(rule: Rule): Fact[] {
  return [
    [
      "Found",
      "It passes, but the baseline lists it. That fails the run, since the entry would excuse the fault if it came back.",
    ],
    fixOf([
      "Take the line ",
      h("code", {}, rule.id),
      " out of the baseline, or run with ",
      h("code", {}, "--write-baseline FILE"),
      ".",
    ]),
  ];
}

function factsOf(rule: Rule, report: Report): Fact[] {
  if (rule.failure) return failureFacts(rule, rule.failure);
  if (rule.label === "blocked") return blockedFacts(rule, report);
  if (rule.label === "STALE") return staleFacts(rule);
  return [["Not tried", rule.message]];
}

function clauseOf(rule: Rule, report: Report): Child {
  const clause = report.clauses[rule.clause];
  if (!clause) return undefined;
  const summary = [clause.heading, " ", h("code", "muted", rule.clause)];
  return disclosure("clause", summary, () => markdown(clause.markdown));
}

function otherRevisionsOf(rule: Rule, report: Report): Child {
  if (rule.label === "ALSO") return undefined;
  const failing = report.otherRevisions.filter(({ rules }) => rules.some(({ id }) => id === rule.id));
  if (failing.length === 0) return undefined;
  return failing.map(({ revision }) => [h("a", { href: `#${revision}/${rule.id}` }, revision), " "]);
}

// Nothing for a rule with no conversation.
export function conversationOf(rule: Rule, report: Report): TrafficView | undefined {
  if (rule.rows.length === 0) return undefined;
  const view = new TrafficView(new Conversation(rule.rows), report.names);
  const fault = rule.rows.find((row) => row.fault);
  if (fault) view.select(fault);
  else if (rule.failure) view.follow();
  view.element.style.setProperty("--rows", String(rule.rows.length));
  return view;
}

export function ruleBody(rule: Rule, anchor: string, report: Report, conversation: TrafficView | undefined): Child {
  const link = h("a", { href: `#${anchor}` }, `#${anchor}`);
  const hasWatched = rule.onlyWatches && (rule.label === "ok" || rule.label === "STALE");
  return [
    facts(
      ["Expected", rule.requirement],
      ...factsOf(rule, report),
      ["Fails in", otherRevisionsOf(rule, report)],
      ["Clause", clauseOf(rule, report)],
      ["Link", link],
    ),
    conversation && [h("h3", {}, "Conversation"), conversation.element],
    !conversation &&
      hasWatched &&
      h("p", "muted", "This rule has no conversation of its own: it watches those of the others."),
  ];
}
