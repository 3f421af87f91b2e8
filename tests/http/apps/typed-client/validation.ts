// Holds each request, reply and line of a stream to the server's own description.
import assert from "node:assert/strict";
import { Ajv2020 } from "ajv/dist/2020.js";
import type { Middleware } from "openapi-fetch";
import description from "./openapi.json";

interface Operation {
  operationId: string;
  responses: Record<string, { $ref?: string; description?: string }>;
}

const paths: Record<string, Record<string, Operation>> = description.paths;
const ajv = new Ajv2020({ strict: false, formats: { "date-time": /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/ } });
ajv.addSchema(description, "api");
const places = new WeakMap<Response, string>();

// The operations that have not succeeded yet.
export const unused = new Set(
  Object.values(paths).flatMap((methods) => Object.values(methods).map((each) => each.operationId)),
);

function pointerTo(...keys: string[]): string {
  return keys.map((key) => `/${encodeURIComponent(key.replaceAll("/", "~1"))}`).join("");
}

function validate(place: string, value: unknown): void {
  assert(ajv.validate(`api${place}/schema`, value), `${place}: ${ajv.errorsText()} in ${JSON.stringify(value)}`);
}

export const validation: Middleware = {
  async onRequest({ request, schemaPath }) {
    const body = await request.clone().text();
    if (body)
      validate(
        `#${pointerTo("paths", schemaPath, "post", "requestBody", "content", "application/json")}`,
        JSON.parse(body),
      );
  },
  async onResponse({ request, response, schemaPath }) {
    const method = request.method.toLowerCase();
    const status = String(response.status);
    const { operationId, responses } = paths[schemaPath][method];
    const described = status === "401" ? responses.default : responses[status];
    assert(described, `${operationId} does not describe the status ${status}`);
    if (status === "204") return;
    if (response.ok) unused.delete(operationId);
    const type = response.headers.get("content-type")?.split(";")[0] ?? "";
    const place =
      (described.$ref ?? `#${pointerTo("paths", schemaPath, method, "responses", status)}`) +
      pointerTo("content", type);
    places.set(response, place);
    if (type === "application/json") validate(place, await response.clone().json());
  },
};

// Of either format.
export async function* linesOf<Line>(response: Response): AsyncGenerator<Line> {
  const isEvents = response.headers.get("content-type") === "text/event-stream";
  const reader = (response.body ?? assert.fail("no body")).pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines.filter((each) => !isEvents || each.startsWith("data: "))) {
      const value = JSON.parse(line.replace(/^data: /, ""));
      validate(places.get(response) ?? assert.fail("an unknown response"), value);
      yield value;
    }
  }
}
