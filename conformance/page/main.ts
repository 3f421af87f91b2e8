import { fill, h } from "../../host/pages/src/dom.ts";
import { button, placeholder } from "../../host/pages/src/widgets.ts";
import { countOf } from "../../host/pages/src/wording.ts";
import { type Filter, FilterBar, filterInAddress } from "./filter.ts";
import { groupsOf } from "./groups.ts";
import type { Report } from "./report.ts";
import { verdictOf } from "./verdict.ts";

const report: Report = JSON.parse(document.querySelector("script[type='application/json']")?.textContent ?? "");
const groups = groupsOf(report);
const outcome = h("div", { role: "status" });
const filterBar = new FilterBar(
  groups.flatMap(({ cards }) => cards.map(({ rule }) => rule)),
  applyFilter,
);

function applyFilter(filter: Filter): void {
  const count = groups.reduce((sum, group) => sum + group.filter(filter), 0);
  const search = filter.search.trim();
  if (count > 0) {
    fill(outcome, search && h("p", "muted", `“${search}” is in ${countOf(count, "rule")}.`));
    return;
  }
  const showAll = button("Show all rules", () => filterBar.choose({ search: "" }));
  const subject = filter.labels ? "No rule of this kind" : "No rule";
  const title = search ? `${subject} matches “${search}”` : "No rule of this kind";
  fill(outcome, h("div", "card", placeholder(title, showAll)));
}

// The address names a rule, or else holds a filter.
function followAddress(): void {
  filterBar.show(filterInAddress());
  for (const group of groups) {
    const card = group.cards.find(({ element }) => `#${element.id}` === location.hash);
    if (!card) continue;
    card.element.open = true;
    group.element.open = true;
    card.element.querySelector("summary")?.focus();
    // Cards above it are still to be filled.
    requestAnimationFrame(() => setTimeout(() => card.element.scrollIntoView()));
  }
}

document.body.classList.toggle("framed", window.parent !== window);
fill(
  document.body,
  verdictOf(report),
  h(
    "main",
    "stack",
    filterBar.element,
    outcome,
    groups.map((group) => group.element),
  ),
);
addEventListener("hashchange", followAddress);
followAddress();
