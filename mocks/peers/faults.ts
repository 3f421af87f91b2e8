// The mock host and the mock client share no code with the product, and each has a named fault for each of its rules.
const words = process.argv.slice(2);
const named = words.filter((_word, i) => words[i - 1] === "--fault");

export const otherArguments = words.filter((word, i) => word !== "--fault" && words[i - 1] !== "--fault");

// How long the mock host waits for a plugin.
export const deadlineSeconds = Number(otherArguments[0] ?? 30);

export function has(fault: string): boolean {
  return named.includes(fault);
}

export function forever<T>(): Promise<T> {
  return new Promise(() => {});
}

// Members are looked at one by one, as a real peer does.
// biome-ignore lint/suspicious/noExplicitAny: a typed model of every message would bury the faults.
export type Json = any;
