export declare class AgentPeer {
    readonly program: string;
    onNotification: (method: string, params?: string) => unknown;
    onRequest: (method: string, params?: string) => Promise<string>;
    onDamaged: (why: Error) => void;
    onEnded: (why: Error) => void;
    private readonly child;
    private readonly exited;
    private readonly open;
    private requests;
    private lastLog;
    private failure?;
    constructor(program: string, args: string[]);
    request(method: string, params?: string): Promise<string>;
    notify(method: string, params?: string): void;
    checkAlive(): void;
    stop(): Promise<void>;
    private send;
    private fail;
    private read;
    private take;
    private settle;
    private skip;
}
