// Four weeks of daily runs on invented providers. Each state of a provider is probed once, and repeated for its days.
import { publish } from "../../src/cli/publish.ts";
import { runProbes } from "../../src/index.ts";
import { startSimulator } from "../../src/simulator/index.ts";
import { onDay } from "../results/runs.ts";

export const lastDay = 28;
const gemini = "gemini-3.8-flash";
const gpts = ["gpt-4o", "gpt-4o-mini"];
export const keys = { BIRCH_KEY: "a-made-up-key", ELM_KEY: "another-made-up-key", TEAM: "a-made-up-team" };

/** Under `from`, the faults from that day on. */
const cast = [
  { name: "aurora", models: "google/gemma-4-31B-it", from: { 1: [] } },
  {
    name: "birch",
    models: "gemma-4-31b",
    apiKeyEnv: "BIRCH_KEY",
    from: { 1: ["pair-by-position", "shared-stream-index"] },
  },
  { name: "cedar", models: "gemma4:31b", from: { 1: ["pair-by-position"], 15: [] } },
  { name: "delta", host: "North", models: "google/gemma-4-31b-it", from: { 1: ["reject-order"] } },
  { name: "delta", host: "South", models: "google/gemma-4-31b-it", from: { 1: [] } },
  { name: "elm", models: "gemma-4-31b", apiKeyEnv: "ELM_KEY", from: { 1: [], 8: "no key" } },
  { name: "fjord", models: gpts, from: { 1: [], 12: ["no-quota"] } },
  { name: "grove", models: gpts, headers: { "x-team": "${TEAM}" }, from: { 1: [], 25: ["pair-by-position"] } },
  { name: "harbor", models: gemini, dialect: "gemini", from: { 1: ["split-routes"] } },
  { name: "iris", models: [gemini, "gemini-4-argon"], dialect: "gemini", from: { 1: ["bind-to-model"] } },
  { name: "juniper", models: "gpt-5.6", dialect: "openai-responses", from: { 1: ["forget-stored-response"] } },
  { name: "kelp", models: "prod-chat", from: { 1: [], 26: ["wrong-finish-reason"] } },
  { name: "larch", models: "gemma-4-31b", from: { 1: ["drop-system"], 10: [] } },
  { name: "nook", models: "qwen3-32b", from: { 1: ["no-quota"], 27: ["lose-streamed-arguments"] } },
  { name: "moss", models: "gemma-4-31b", apiKeyEnv: "MOSS_KEY", from: { 1: [] } },
];

/**
 * The providers stay up until `close`, so that a finding can be reproduced. These runs know no history, so a fix is
 * confirmed only once the trials of several days add up.
 */
export async function probeWeeks() {
  const servers = [];
  const timelines = [];
  for (const { name, host, from, ...entry } of cast) {
    const states = [];
    for (const [day, faults] of Object.entries(from)) {
      const server = await startSimulator({ faults: faults === "no key" ? [] : faults });
      servers.push(server);
      const providers = { [name]: { ...entry, baseUrl: `${server.url}/v1` } };
      const run = await runProbes({ providers, env: faults === "no key" ? {} : keys });
      const pinned = (each) => ({ ...each, host });
      states.push({ ...run, day: Number(day), targets: run.targets.map(pinned), results: run.results.map(pinned) });
    }
    timelines.push(states);
  }
  const runOn = (day, more) => {
    const parts = timelines.map((states) => states.findLast((state) => state.day <= day));
    const all = (field) => parts.flatMap((part) => part[field]);
    const lists = { targets: all("targets"), defects: all("defects"), results: all("results") };
    return { ...parts[0], ...lists, startedAt: onDay(day), sameModel: { "gemma-4-31b": ["prod-chat"] }, ...more };
  };
  return {
    async publishTo(out, more = {}) {
      const days = Array.from({ length: lastDay }, (_, at) => runOn(at + 1, more));
      await publish(days[0], out, {});
      await publish(days.at(-1), out, {}, days.slice(1));
    },
    close: () => Promise.all(servers.map((server) => server.close())),
  };
}
