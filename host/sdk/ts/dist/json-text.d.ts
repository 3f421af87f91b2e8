export declare function members(text?: string): Map<string, string>;
export declare function object(texts: Record<string, string | undefined>): string;
export declare function checkStructure(text: string): void;
