// The real python.exe, whose streams are in text mode and in a code page unless a script says otherwise.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { home, onWindows, run } from "./machine.ts";

const PLUGIN = onWindows(join(import.meta.dirname, "../conformance/text_streams.py"));
const NON_ASCII = "framing/non-ascii-text";
// The plugin's arguments, the rule that it breaks, and the cause or the finding.
const FAULTS: [string[], string, RegExp][] = [
  [["escapes"], NON_ASCII, /stdin is decoded with the locale's encoding, such as the code page of Windows/],
  [["measures"], NON_ASCII, /stdin is decoded with an encoding other than UTF-8/],
  [["prints"], NON_ASCII, /stdout uses the code page of Windows/],
  [["prints", "utf-8", "cp850:replace"], NON_ASCII, /stdout is written in a code page/],
  [["prints", "utf-8", "utf-8"], "framing/no-crlf", /stdout is in text mode/],
  [["prints", "utf-8", "utf-8-sig"], "json/no-bom", /byte order mark/],
  [["prints", "utf-8", "utf-16"], "json/utf-8", /UTF-16/],
];

export async function namesCausesInPython(): Promise<void> {
  for (const [words, rule, cause] of FAULTS) {
    const options = ["--only", rule, "--json", "report.json", "--dialect", "executa"];
    const { output } = await run(["wine", "plugboard-check.exe", ...options, "--", "python", PLUGIN, ...words]);
    const [result] = JSON.parse(readFileSync(join(home, "report.json"), "utf8")).rules;
    assert.equal(result.status, "fail", output);
    assert.match(`${result.cause} ${result.message}`, cause, output);
  }
}
