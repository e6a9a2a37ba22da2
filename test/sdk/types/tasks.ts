import type { Lane, TaskContext } from "dagfleet";

export interface Bar {
  day: Date;
  close: number;
}

export declare function tickers(): Promise<string[]>;
export declare function clients(): Promise<{ name: string; regions: string[]; weight?: number }[]>;
export declare function fetchBars(
  args: { symbol: string; days?: number },
  context: TaskContext,
): Promise<Bar[]>;
export declare function load(args: { bars: Bar[]; mode: "append" | "replace" }): {
  count: number;
  table: string;
};
export declare function add(args: { x: number; y: number }): number;
export declare function total(args: { counts: number[] }): number;
export declare function totalSlowly(args: { counts: AsyncIterable<number> }): Promise<number>;
export declare function report(args: { lanes: Lane<string>[] }): void;
export declare function maybe(): string | undefined;
export declare function send(args: { message: { to: string[]; size: number } }): void;
