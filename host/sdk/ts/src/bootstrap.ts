import { Lifecycle } from "./lifecycle.ts";

// Serves the plugin that definePlugin has described, and ends the process when the host is done.
export function runBootstrap(): Promise<void> {
  return new Lifecycle().run();
}
