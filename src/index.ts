export type * from "./results/run.ts";
