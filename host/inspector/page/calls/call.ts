import { type Json, parseJson } from "../../../pages/src/json.ts";
import { type Failure, failureOf, readLines } from "../api.ts";

export interface Call {
  name: string; // Of a tool or a method.
  input: string; // JSON as it was typed, or empty.
}

export interface Reply {
  seconds: Json;
  result: Json;
  reading?: { isError: boolean; text: string; data?: Json }; // Of a tool's result, whatever the dialect.
}

export type News = { firstRow: number } | { progress: Json };
export type Ending = { reply: Reply } | { failure: Failure };
type CallLine = News | Ending;

// Aborting it cancels the call, in a dialect that can tell the plugin so.
export async function sendCall(body: string, signal: AbortSignal, onNews: (news: News) => void): Promise<Ending> {
  let ending: Ending = { failure: failureOf("the call's stream broke off") };
  const take = (lines: string[]) => {
    for (const line of lines.map((text) => parseJson(text) as CallLine)) {
      if ("reply" in line || "failure" in line) ending = line;
      else onNews(line);
    }
  };
  try {
    await readLines("call", take, { method: "POST", body, signal });
    return ending;
  } catch (error) {
    return { failure: failureOf(error) };
  }
}
