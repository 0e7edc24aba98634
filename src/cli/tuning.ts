import { setFlagsFromString } from "node:v8";

/** About where optimised code has paid for its compilation. */
const longRunReplies = 3000;

/**
 * A run mostly waits for the network, and V8's optimising compilers would add half again to its CPU time.
 * Turns them off, and returns a function to call on each reply, which turns them back on in a long run.
 */
export function optimiseOnlyLongRuns(): () => void {
  for (const flag of ["--no-opt", "--no-wasm-dynamic-tiering", "--no-wasm-tier-up"]) setFlagsFromString(flag);
  // On a large machine, Node.js 24 would let short-lived replies take up another 100 MB.
  setFlagsFromString("--semi-space-growth-factor=1");
  let replies = 0;
  return () => {
    if (++replies === longRunReplies) setFlagsFromString("--opt");
  };
}
