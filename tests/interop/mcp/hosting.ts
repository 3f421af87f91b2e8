// Real MCP servers under `plugboard serve`.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { Server } from "./subjects.ts";

async function post(url: string, body: object, signal?: AbortSignal): Promise<string> {
  const response = await fetch(url, { method: "POST", body: JSON.stringify(body), signal });
  const text = await response.text();
  assert.equal(response.status, 200, text);
  return text;
}

async function get(url: string): Promise<string> {
  return (await fetch(url)).text();
}

// Subscribes to an instance's events, and gives a way to wait for one.
async function watch(instance: string): Promise<(part: string) => Promise<void>> {
  const reader = (await fetch(`${instance}/events`)).body?.getReader();
  let heard = "";
  return async (part) => {
    while (!heard.includes(part)) {
      const { value } = (await reader?.read()) ?? {};
      assert.ok(value, `the events ended without ${part}`);
      heard += Buffer.from(value).toString();
    }
  };
}

async function useFeatures(instance: string): Promise<void> {
  const hears = await watch(instance);
  const leaving = new AbortController();
  const counting = post(`${instance}/call`, { tool: "count" }, leaving.signal).catch(() => "left");
  await hears("notifications/progress");
  leaving.abort();
  assert.equal(await counting, "left");
  while (!(await get(`${instance}/logs`)).includes("count was cancelled")) await sleep(20);

  await post(`${instance}/call`, { tool: "reveal" });
  await hears("plugboard/tools_changed");
  assert.match(await post(`${instance}/call`, { tool: "hidden" }), /found/);
  const read = { method: "resources/read", params: { uri: "test://greeting" } };
  assert.match(await post(`${instance}/invoke`, read), /Hello/);
  const prompt = { method: "prompts/get", params: { name: "greet", arguments: { who: "you" } } };
  assert.match(await post(`${instance}/invoke`, prompt), /Greet you/);
}

export async function hostServer(base: string, { name, call, revision, isOurs }: Server): Promise<void> {
  const { instanceId } = JSON.parse(await post(`${base}/api/plugins`, { id: name }));
  const instance = `${base}/api/plugins/${instanceId}`;
  const { tools } = JSON.parse(await get(`${instance}/tools`));
  assert.equal(tools.find((tool: { name: string }) => tool.name === call.tool)?.inputSchema.type, "object");
  const answer = await post(`${instance}/call`, { tool: call.tool, arguments: call.arguments });
  assert.ok(answer.includes(call.gives), answer);
  assert.equal(answer.includes("resultType"), revision === "2026-07-28");
  if (isOurs) await useFeatures(instance);
  await post(`${instance}/stop`, {});
}
