// What bench/costs has measured so far.
import { printTable, withSpread } from "./measure.ts";

const figures = new Map<string, number[]>();

export function note(name: string, value: number): void {
  figures.set(name, [...(figures.get(name) ?? []), value]);
}

export function printFigures(): void {
  printTable([["What", "Median"], ...[...figures].map(([name, values]) => [name, withSpread(values)])]);
}

export async function milliseconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
