import { onTestFinished } from "vitest";
import { runProbes } from "../../src/index.ts";
import { startSimulator } from "../../src/simulator/index.ts";

/** A model that signs, or reasons, in each dialect. */
export const signingModels = {
  "openai-chat": "gemini-3.8-flash",
  "openai-responses": "gpt-5.6",
  gemini: "gemini-3.8-flash",
  anthropic: "claude-haiku-4-5",
  "bedrock-converse": "us.anthropic.claude-haiku-4-5-v1:0",
  "gemini-interactions": "gemini-3.8-flash",
};
export const allDialects = Object.keys(signingModels);

/** The base URL of a simulator that is closed when the test ends. */
export async function simulate(...faults) {
  const simulator = await startSimulator({ faults });
  onTestFinished(simulator.close);
  return `${simulator.url}/v1`;
}

export function probe(entry, options = {}) {
  return runProbes({ providers: { lab: { models: "open-model", ...entry } }, env: {}, ...options });
}

export const caseOf = ({ probe, variant }) => (variant ? `${probe}:${variant}` : probe);

/** Such as { "tool-order": "fail swapped" }. */
export function verdicts({ results }, statuses) {
  const chosen = results.filter(({ status }) => !statuses || statuses.includes(status));
  return Object.fromEntries(chosen.map((result) => [caseOf(result), `${result.status} ${result.outcome}`]));
}
