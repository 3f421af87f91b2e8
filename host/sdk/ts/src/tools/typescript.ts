// Runs TypeScript with no build, also on a Node before 22.18, which cannot do that by itself.
import "../stdio.ts";
import { register } from "node:module";

export async function runTypeScript(file: URL): Promise<void> {
  const needsHooks = !(process.features as { typescript?: string | false }).typescript;
  if (needsHooks) register("./typescript-hooks.js", import.meta.url);
  try {
    await import(file.href);
  } catch (error) {
    if (needsHooks && error instanceof SyntaxError) {
      const hint = `For a type annotation, Node ${process.versions.node} needs Sucrase, which npm install brings.`;
      error.stack = error.stack?.replace(error.message, () => `${error.message}\n${hint}`);
    }
    throw error;
  }
}
