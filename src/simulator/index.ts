import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { oneLine } from "../text.ts";
import { UsageError } from "../usage-error.ts";
import { behaviourOf } from "./exchange.ts";
import { serve } from "./http.ts";
import { newId } from "./ids.ts";
import { expectedProfile } from "./profiles.ts";
import { Random } from "./random.ts";
import { type Settings, type Setup, setupOf } from "./settings.ts";
import { wires } from "./wire/index.ts";

export * from "./conversation.ts";
export { type Behaviour, claudeThinks } from "./families.ts";
export { faults } from "./faults/index.ts";
export { answerText } from "./log.ts";
export { isNamed } from "./model/permission.ts";
export { type Profile, type ProfileName, profiles } from "./profiles.ts";
export { Refusal } from "./refusal.ts";
export { unwrap } from "./render.ts";
export type { Caller, Observed, Route, Script, Settings } from "./settings.ts";
export { isDummySignature } from "./signatures.ts";

export interface SimulatorOptions extends Settings {
  /** Loopback by default. */
  host?: string;
  /** A free port is picked by default. */
  port?: number;
  seed?: number;
}

/** A URL with settings of its own. */
export interface Address {
  url: string;
  /** Replaces the settings that are given, from the next request on. */
  configure(changes: Settings): void;
}

export interface Simulator extends Address {
  /** Serves every path below `/prefix` with these settings alone. */
  mount(prefix: string, settings: Settings): Address;
  close(): Promise<void>;
}

export async function startSimulator(options: SimulatorOptions = {}): Promise<Simulator> {
  const { host: given, port = 0, seed = 1, ...settings } = options;
  // Node would take an empty host to mean every address.
  const host = given?.trim().replace(/^\[(.*)\]$/, "$1") || "127.0.0.1";
  const instance = { id: newId(), random: new Random(seed) };
  const root = adjustable(settings);
  const mounts = new Map<string, Adjustable>();
  const server = createServer((incoming, outgoing) => {
    const target = incoming.url ?? "";
    const [prefix = "", { setup } = root] = [...mounts].findLast(([each]) => target.startsWith(`${each}/`)) ?? [];
    serve(incoming, target.slice(prefix.length), outgoing, setup, instance).catch(() => outgoing.destroy());
  });
  // A client that reuses an idle connection just as it closes would see a failure that nobody asked for.
  server.keepAliveTimeout = 10 * 60_000;
  await once(server.listen(port, host), "listening").catch((error: NodeJS.ErrnoException) => {
    throw listenError(error, host, port);
  });
  const url = `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
  return {
    url,
    configure: root.configure,
    mount(prefix, own) {
      const path = `/${prefix.replace(/^\/|\/$/g, "")}`;
      const mounted = adjustable(own);
      mounts.set(path, mounted);
      return { url: url + path, configure: mounted.configure };
    },
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

interface Adjustable extends Pick<Address, "configure"> {
  setup: Setup;
}

function adjustable(initial: Settings): Adjustable {
  let settings = initial;
  const state: Adjustable = {
    setup: setupOf(settings),
    configure(changes) {
      state.setup = setupOf({ ...settings, ...changes });
      settings = { ...settings, ...changes };
    },
  };
  return state;
}

function listenError(error: NodeJS.ErrnoException, host: string, port: number): Error {
  if (error.code === "EADDRNOTAVAIL" || error.syscall === "getaddrinfo") {
    return new UsageError(`"${oneLine(host)}" is not an address of this machine. 0.0.0.0 listens on all of them.`);
  }
  const problem = { EADDRINUSE: "is already in use", EACCES: "is not open to this user" }[error.code ?? ""];
  return problem ? new UsageError(`Port ${port} ${problem}. Choose another, or 0 for any free port.`) : error;
}

/** The same for any two models that the simulator treats alike. */
export function familyOf({ dialect, model }: { dialect: string; model: string }): string {
  const wire = wires.find((each) => each.dialect === dialect);
  if (!wire) return "";
  const profile = expectedProfile(wire, model);
  return JSON.stringify([profile.models, behaviourOf({ model }, wire, profile)]);
}
