import "../stdio.ts";
export declare function runTypeScript(file: URL): Promise<void>;
