import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { UsageError } from "../usage-error.ts";
import { chooseFault } from "./faults/index.ts";
import { serve } from "./http.ts";
import { newId } from "./ids.ts";
import type { AllowedTools } from "./model/permission.ts";
import { Random } from "./random.ts";

export { familyOf } from "./families.ts";
export { faults } from "./faults/index.ts";

export interface SimulatorOptions {
  /** A free port is picked by default. */
  port?: number;
  /** Fault names, each with an optional share of requests: `rate-limit:0.4`. */
  faults?: string[];
  allowedTools?: AllowedTools;
  seed?: number;
  latencyMs?: number;
}

export interface Simulator {
  /** The origin, without a path. */
  url: string;
  close(): Promise<void>;
}

const listenProblems: Record<string, string> = { EADDRINUSE: "is already in use", EACCES: "is not open to this user" };

export async function startSimulator(options: SimulatorOptions = {}): Promise<Simulator> {
  const { port = 0, faults = [], seed = 1, latencyMs = 0, allowedTools = [] } = options;
  const setup = {
    faults: faults.map(chooseFault),
    latencyMs,
    allowedTools,
    instance: { id: newId(), random: new Random(seed) },
  };
  const server = createServer((incoming, outgoing) => {
    serve(incoming, outgoing, setup).catch(() => outgoing.destroy());
  });
  // A client that reuses an idle connection just as it closes would see a failure that nobody asked for.
  server.keepAliveTimeout = 10 * 60_000;
  await once(server.listen(port, "127.0.0.1"), "listening").catch((error: NodeJS.ErrnoException) => {
    const problem = listenProblems[error.code ?? ""];
    throw problem ? new UsageError(`Port ${port} ${problem}. Choose another, or 0 for any free port.`) : error;
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
