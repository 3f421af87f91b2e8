import { HostLink, type Request } from "./link.ts";
import { type Disposable } from "./plugin.ts";
export type Method = (request: Request) => Promise<string>;
export declare function within(ms: number, work: Promise<unknown>): Promise<unknown>;
export declare class Lifecycle {
    readonly host: HostLink;
    readonly methods: Map<string, Method>;
    readonly subscriptions: Disposable[];
    onActive: () => void;
    readonly shutdown: AbortController;
    private phase;
    private initializeParams;
    private cleaningUp?;
    private exiting?;
    run(): Promise<never>;
    private serve;
    private ping;
    private initialize;
    private activate;
    private context;
    private cleanUp;
    private exit;
}
