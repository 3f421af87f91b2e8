// Prints how many items a second `work` gets through, after a second of warming up. It is given the time to stop at.
export async function printRate(work: (until: number) => Promise<number>): Promise<void> {
  await work(performance.now() + 1000);
  const start = performance.now();
  const items = await work(start + 600);
  console.log((items * 1000) / (performance.now() - start));
}
