// Prints a page with its script and its style inside it, and their hashes in its policy.
// Arguments: the template, the script and the style.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";

const [template = "", script = "", style = ""] = process.argv.slice(2).map((file) => readFileSync(file, "utf8"));
if (/<\/script|<!--/i.test(script)) throw new Error("the script has text that would end its element");

function hashOf(text: string): string {
  return `sha256-${createHash("sha256").update(text).digest("base64")}`;
}

const parts: Record<string, string> = {
  SCRIPT: script,
  SCRIPT_HASH: hashOf(script),
  STYLE: style,
  STYLE_HASH: hashOf(style),
};
process.stdout.write(template.replace(/@(\w+)@/g, (placeholder, name: string) => parts[name] ?? placeholder));
