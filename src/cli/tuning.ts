import { setFlagsFromString } from "node:v8";

const shortRunMs = 1500;

/** Sets V8 up for a process that mostly waits for the network. */
export function tuneForProbing(): void {
  // In a short run, optimising compilers add a third to the CPU time. A long one gets them back.
  for (const flag of ["--no-opt", "--no-wasm-dynamic-tiering", "--no-wasm-tier-up"]) setFlagsFromString(flag);
  setTimeout(() => setFlagsFromString("--opt"), shortRunMs).unref();
  // On a large machine, Node.js 24 would let short-lived replies take up another 100 MB.
  setFlagsFromString("--semi-space-growth-factor=1");
}
