export type Side = "host" | "plugin" | "stderr";

// One line of the traffic view, as traffic_rows.cpp writes it.
export interface Row {
  number: number;
  at: number; // In seconds.
  kind: "request" | "response" | "error" | "notification" | "text" | "end" | "note";
  from?: Side; // A note is Plugboard's own.
  text: string;
  method?: string;
  answers?: number; // The row of its request.
  writes?: string; // How the host cut it into writes.
  cut?: { start: number; end: number; size: number }; // Which bytes of a long one `text` has.
  fault?: { message: string; byte?: number; mark?: number }; // `mark` is where `byte` lies in `text`.
}

// What the two ends are called, such as "client" and "server".
export type Names = Record<"host" | "plugin", string>;

export function isMessage(row: Row): boolean {
  return row.kind !== "text" && row.kind !== "end" && row.kind !== "note";
}

export function writerOf(row: Row, names: Names): string {
  if (row.from === undefined) return "";
  return row.from === "stderr" ? "stderr" : names[row.from];
}
