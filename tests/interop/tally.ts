// Runs named tests one after another, and counts them.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

export class Tally {
  private passed = 0;
  private failed = 0;

  // Only the tests that have `filter` in their names run.
  constructor(private readonly filter = "") {}

  async attempt(name: string, test: () => unknown): Promise<void> {
    if (!name.includes(this.filter)) return;
    try {
      const hangs = sleep(600_000, undefined, { ref: false }).then(() => assert.fail("it never ended"));
      await Promise.race([test(), hangs]);
      console.log(`ok   ${name}`);
      this.passed += 1;
    } catch (error) {
      console.log(`FAIL ${name}: ${error}`);
      this.failed += 1;
    }
  }

  // Gives the exit status.
  finish(): number {
    console.log(`${this.passed} passed, ${this.failed} failed`);
    return this.failed === 0 && this.passed > 0 ? 0 : 1;
  }
}
