import { Lifecycle } from "./lifecycle.js";
// Serves the plugin that definePlugin has described, and ends the process when the host is done.
export function runBootstrap() {
    return new Lifecycle().run();
}
