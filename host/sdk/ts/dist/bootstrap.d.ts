export declare function runBootstrap(): Promise<void>;
