// Checks that each link in the manual leads somewhere, and that the README leads to each page.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { anchorsOf, linksOf } from "./markdown.ts";

const read = (page: string): string => readFileSync(page, "utf8");
const pages = readdirSync("docs", { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".md"))
  .map((name) => join("docs", name));

function leadsSomewhere(page: string, link: string): boolean {
  if (/^https?:/.test(link)) return true;
  const [path, anchor] = link.split("#");
  const target = path ? join(dirname(page), path) : page;
  return existsSync(target) && (anchor === undefined || anchorsOf(read(target)).includes(anchor));
}

const broken = ["README.md", ...pages].flatMap((page) =>
  linksOf(read(page))
    .filter((link) => !leadsSomewhere(page, link))
    .map((link) => `${page}: ${link}`),
);
assert.deepEqual(broken, [], `these links lead nowhere:\n${broken.join("\n")}`);

const listed = linksOf(read("README.md"));
const unlisted = pages.filter((page) => !listed.includes(page));
assert.deepEqual(unlisted, [], `the README does not list ${unlisted.join(", ")}`);
