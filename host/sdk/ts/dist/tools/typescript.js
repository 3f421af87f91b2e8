var __rewriteRelativeImportExtension = (this && this.__rewriteRelativeImportExtension) || function (path, preserveJsx) {
    if (typeof path === "string" && /^\.\.?\//.test(path)) {
        return path.replace(/\.(tsx)$|((?:\.d)?)((?:\.[^./]+?)?)\.([cm]?)ts$/i, function (m, tsx, d, ext, cm) {
            return tsx ? preserveJsx ? ".jsx" : ".js" : d && (!ext || !cm) ? m : (d + ext + "." + cm.toLowerCase() + "js");
        });
    }
    return path;
};
// Runs TypeScript with no build, also on a Node before 22.18, which cannot do that by itself.
import "../stdio.js";
import { register } from "node:module";
export async function runTypeScript(file) {
    const needsHooks = !process.features.typescript;
    if (needsHooks)
        register("./typescript-hooks.js", import.meta.url);
    try {
        await import(__rewriteRelativeImportExtension(file.href));
    }
    catch (error) {
        if (needsHooks && error instanceof SyntaxError) {
            const hint = `For a type annotation, Node ${process.versions.node} needs Sucrase, which npm install brings.`;
            error.stack = error.stack?.replace(error.message, () => `${error.message}\n${hint}`);
        }
        throw error;
    }
}
