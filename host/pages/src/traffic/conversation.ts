import type { Row } from "./row.ts";

// Rows in their order, with each reply joined to its request.
export class Conversation {
  rows: Row[] = [];
  #partners = new WeakMap<Row, Row>();

  constructor(rows: Row[] = []) {
    for (const row of rows) this.add(row);
  }

  add(row: Row): void {
    const request = row.answers === undefined ? undefined : this.rows[this.indexOf(row.answers)];
    if (request && request.number === row.answers) {
      this.#partners.set(request, row).set(row, request);
      row.method = request.method;
    }
    this.rows.push(row);
  }

  // The view tells from the new array that it must look at all rows again.
  replaceOldest(count: number, ...replacements: Row[]): void {
    this.rows = [...replacements, ...this.rows.slice(count)];
  }

  // The reply to a request, or the request of a reply.
  partnerOf(row: Row): Row | undefined {
    return this.#partners.get(row);
  }

  // For either of a pair: how long the reply took.
  secondsOf(row: Row): number | undefined {
    const partner = this.partnerOf(row);
    return partner && Math.abs(partner.at - row.at);
  }

  indexOf(number: number): number {
    return firstIndexFrom(this.rows, number);
  }
}

// Of the first row that has this number or a later one.
export function firstIndexFrom(rows: Row[], number: number): number {
  let low = 0;
  let high = rows.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((rows[middle] as Row).number < number) low = middle + 1;
    else high = middle;
  }
  return low;
}
