// What the benchmark scripts share: programs to run, a scratch folder, and statistics.
import { execFile, execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";

export const scratch = mkdtempSync(join(tmpdir(), "plugboard-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

const firstCore = /Cpus_allowed_list:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))?.[1] ?? "0";
// Goes before a command, which then shares one core with its children.
export const PINNED = ["taskset", "--cpu-list", firstCore];

export function program(name: string): string {
  return resolve("build/bin", name);
}

// The first group of `pattern` in a file of a process.
export function fromProc(pid: number | undefined, file: string, pattern: RegExp): string {
  return pattern.exec(readFileSync(`/proc/${pid}/${file}`, "utf8"))?.[1] ?? "";
}

export function write(name: string, content: string | Buffer): string {
  const file = join(scratch, name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content);
  return file;
}

// The file of one of plugboard-bench's samples.
export function sample(name: string): string {
  return write(`${name}.json`, execFileSync(program("plugboard-bench"), ["--print", name], { maxBuffer: 1 << 26 }));
}

export async function output([command = "", ...args]: string[]): Promise<string> {
  return (await promisify(execFile)(command, args, { timeout: 120_000 })).stdout;
}

// Items a second in one of plugboard-bench's benchmarks.
export async function nativeRate(name: string, prefix: string[] = PINNED): Promise<number> {
  const options = ["--benchmark_min_warmup_time=0.05", "--benchmark_min_time=0.25", "--benchmark_format=json"];
  const command = [...prefix, program("plugboard-bench"), `--benchmark_filter=^${name}(/real_time)?$`, ...options];
  const [result] = JSON.parse(await output(command)).benchmarks;
  if (result.error_occurred) throw new Error(`${name}: ${result.error_message}`);
  return result.items_per_second;
}

export function median(numbers: number[]): number {
  const sorted = [...numbers].sort((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? NaN) + (sorted[sorted.length >> 1] ?? NaN)) / 2;
}

export function rounded(value: number): string {
  return value.toLocaleString("en", { maximumSignificantDigits: 3 });
}

// The median, and half the range.
export function withSpread(numbers: number[]): string {
  const middle = median(numbers);
  const halfRange = (Math.max(...numbers) - Math.min(...numbers)) / 2;
  const spread = middle === 0 ? rounded(halfRange) : `${Math.round((100 * halfRange) / middle)}%`;
  return `${rounded(middle)} ±${spread}`;
}

// As Markdown. The first row is the head.
export function printTable([head = [], ...rows]: string[][]): void {
  const widths = head.map((title, i) => Math.max(title.length, ...rows.map((row) => row[i]?.length ?? 0)));
  for (const row of [head, widths.map((width) => "-".repeat(width)), ...rows])
    console.log(`| ${widths.map((width, i) => (row[i] ?? "").padEnd(width)).join(" | ")} |`);
}
