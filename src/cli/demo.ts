import { builtInProbes } from "../../probes/index.ts";
import { configOf } from "../config/config.ts";
import type { ProviderEntry } from "../config/entry.ts";
import { startSimulator } from "../simulator/index.ts";
import type { Source } from "./source.ts";

const open = "demo-open-31b";
const signing = "gemini-3-demo";

/** Invented providers that between them show each published case and each signature outcome. */
const cast: Record<string, ProviderEntry & { faults: string[] }> = {
  "sim-steady": { models: open, faults: [] },
  "sim-swapper": { models: open, faults: ["pair-by-position", "shared-stream-index"] },
  "sim-one-call": { models: "claude-demo", dialect: "bedrock-converse", faults: ["single-call"] },
  "sim-no-ids": {
    models: signing,
    dialect: "gemini",
    faults: ["no-call-ids", "bind-to-route"],
  },
  "sim-lenient": {
    models: signing,
    dialect: "gemini",
    failoverTo: "sim-no-ids",
    faults: ["tolerate-missing-signatures", "unchecked-signatures"],
  },
  "sim-strict": {
    models: [signing, "gemini-4-demo"],
    faults: ["require-all-signatures", "bind-to-model", "bind-to-conversation"],
  },
  "sim-keeper": { models: signing, faults: ["managed-signatures"] },
  "sim-muddler": { models: signing, faults: ["mixed-up-store"] },
  "sim-stripper": { models: signing, faults: ["strip-signatures"] },
  "sim-balancer": { models: signing, faults: ["split-routes"] },
};

export async function startDemo(): Promise<Source> {
  const providers = await Promise.all(
    Object.entries(cast).map(async ([name, { faults, ...entry }]) => ({
      name,
      entry,
      server: await startSimulator({ faults }),
    })),
  );
  const entries = providers.map(({ name, entry, server }) => [name, { ...entry, baseUrl: `${server.url}/v1` }]);
  return {
    config: configOf(Object.fromEntries(entries), builtInProbes, "the demo"),
    close: () => Promise.all(providers.map(({ server }) => server.close())),
  };
}
