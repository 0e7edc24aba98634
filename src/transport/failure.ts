import { isClaude, isGemini } from "../conversation/models.ts";
import type { DialectId } from "../dialects/dialect.ts";
import type { Outage } from "../dialects/errors.ts";

/** A request that measured nothing. The message says why, and what to do. */
export class Failure extends Error {
  readonly outcome: Outage | "not-run";

  constructor(outcome: Failure["outcome"], message: string) {
    super(message);
    this.outcome = outcome;
  }
}

interface Circumstances {
  dialect: DialectId;
  model: string;
  keyVariable: string | undefined;
  /** The endpoint's or the network's own words. */
  said: string;
}

export function explainOutage(outage: Outage, { dialect, model, keyVariable, said }: Circumstances): Failure {
  const key = keyVariable ? `Check the key in ${keyVariable}.` : "No key was sent: name its variable in apiKeyEnv.";
  const advice: Record<Outage, [what: string, next: string]> = {
    auth: ["Access was refused", key],
    quota: ["The quota or credit is spent", "Check the account's billing and limits."],
    "rate-limited": ["The rate limit outlasted the retries", "Set requestsPerMinute or lower the concurrency."],
    overloaded: ["The server kept failing", "Try again later."],
    "model-unavailable": ["The model is not available", "Check its id, and whether it was withdrawn."],
    "endpoint-unsupported": [
      "This endpoint does not serve the model",
      `Try dialect ${otherDialect(dialect, model, said)}, and check that baseUrl has its version path, such as /v1.`,
    ],
    unreachable: ["The server cannot be reached", "Check baseUrl, and that the server is running."],
    timeout: ["The server did not answer in time", "Raise --timeout if the model is slow."],
    "bad-response": ["The reply cannot be used", `Check that baseUrl is an API that speaks ${dialect}.`],
  };
  const [what, next] = advice[outage];
  return new Failure(outage, `${what}: ${said.replace(/\.$/, "")}. ${next}`);
}

function otherDialect(dialect: DialectId, model: string, said: string): DialectId {
  if (dialect !== "openai-chat") return "openai-chat";
  if (/v1\/responses/.test(said)) return "openai-responses";
  if (isGemini(model)) return "gemini";
  return isClaude(model) ? "anthropic" : "openai-responses";
}
