// Node's module hooks for typescript.ts.
import { readFile } from "node:fs/promises";
import type { LoadHook } from "node:module";
import { fileURLToPath } from "node:url";

// Without it, a file still runs if all its types are inferred.
const sucrase = await import("sucrase").catch(() => undefined);

export const load: LoadHook = async (url, context, nextLoad) => {
  if (!url.endsWith(".ts")) return nextLoad(url, context);
  const filePath = fileURLToPath(url);
  const text = await readFile(filePath, "utf8");
  const asNodeDoes = { disableESTransforms: true, keepUnusedImports: true };
  const stripped = sucrase?.transform(text, { transforms: ["typescript"], filePath, ...asNodeDoes });
  return { format: "module", source: stripped?.code ?? text, shortCircuit: true };
};
