// Requests to the inspector. Paths are relative to the page, whose address has the secret.

import { type Json, type JsonObject, parseJson } from "../../pages/src/json.ts";

export interface Failure {
  code: string;
  message: string;
  outcome?: "completed" | "not_started" | "outcome_unknown";
  rpc?: Json; // The plugin's own error.
  details?: JsonObject;
  stderr?: string[]; // Its last lines, where they may tell why.
}

export class ApiError extends Error {
  readonly failure: Failure;

  constructor(failure: Failure) {
    super(failure.message);
    this.failure = failure;
  }
}

export function failureOf(error: unknown): Failure {
  return error instanceof ApiError
    ? error.failure
    : { code: "unreachable", message: `the inspector did not answer: ${error}` };
}

async function send(path: string, options: RequestInit): Promise<Response> {
  const response = await fetch(path, options);
  if (response.ok) return response;
  const { error } = parseJson(await response.text()) as unknown as { error: Failure };
  throw new ApiError(error);
}

export async function get<Reply>(path: string): Promise<Reply> {
  const response = await send(path, {});
  return parseJson(await response.text()) as Reply;
}

export async function post<Reply>(path: string, body: object = {}): Promise<Reply> {
  const response = await send(path, { method: "POST", body: JSON.stringify(body) });
  return parseJson(await response.text()) as Reply;
}

// Hands over the lines of a stream as they come, several at a time, until its end.
export async function readLines(
  path: string,
  onLines: (lines: string[]) => void,
  options: RequestInit = {},
): Promise<void> {
  const response = await send(path, options);
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let piece = await reader?.read(); piece && !piece.done; piece = await reader?.read()) {
    const lines = piece.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    onLines(lines);
  }
}
