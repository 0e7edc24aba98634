import type { Outage } from "../dialects/errors.ts";
import { suggestDialect } from "../dialects/index.ts";

/** A request that measured nothing. The message says why, and what to do. */
export class Failure extends Error {
  constructor(
    readonly outcome: Outage | "request-refused" | "not-run" | "upstream-not-reached" | "wrong-host",
    message: string,
    /** The endpoint's own words. */
    readonly said = "",
  ) {
    super(message);
  }
}

/** A server's front page, or its "not found", is what a base URL gets that lacks its version path. */
export const mayBeWrongPath = (error: unknown): error is Failure =>
  error instanceof Failure &&
  (["endpoint-unsupported", "bad-response"].includes(error.outcome) || /unexpected endpoint/i.test(error.said));

interface Circumstances {
  dialect: string;
  model: string;
  keyVariable: string | undefined;
  /** The endpoint's or the network's own words. */
  said: string;
}

/** Why an endpoint measured nothing: an outage, or a more exact kind of one. */
export type FailureCause = Outage | keyof typeof outcomeOf;

const outcomeOf = {
  "daily-quota": "quota",
  "over-limit": "rate-limited",
  "long-wait": "rate-limited",
  notice: "bad-response",
  "refuses-first": "request-refused",
  "refuses-all": "request-refused",
} as const;

export function explainOutage(cause: FailureCause, { dialect, model, keyVariable, said }: Circumstances): Failure {
  const key = keyVariable ? `Check the key in ${keyVariable}.` : "No key was sent: name its variable in apiKeyEnv.";
  const advice: Record<FailureCause, [what: string, next: string]> = {
    auth: ["Access was refused", key],
    quota: ["The quota or credit is spent", "Check the account's billing and limits."],
    "daily-quota": ["The daily quota is spent", "Run again when it is renewed."],
    "rate-limited": ["The rate limit let nothing through for ten minutes", "A quota may be spent: check the account."],
    "long-wait": ["The rate limit asks for a wait of over ten minutes", "Run again later, or set requestsPerMinute."],
    "over-limit": ["The request is larger than the whole rate limit", "It needs a higher limit on tokens."],
    notice: ["Every request gets a notice or nothing in place of an answer", "Check the account, and try again later."],
    "refuses-first": ["The first request was refused", "Check the model, dialect and body, and the account."],
    "refuses-all": ["A request that worked before is now refused", "Check the account, and try again later."],
    overloaded: ["The server kept failing", "Try again later."],
    "model-unavailable": [
      "The model is not available",
      model.includes(",")
        ? "If these are several, write them as a list: [a, b]."
        : "Check its id, and whether it was withdrawn.",
    ],
    "endpoint-unsupported": [
      "This endpoint does not serve the model",
      `Try dialect ${suggestDialect(dialect, model, said)}, and check that baseUrl has its version path, such as /v1.`,
    ],
    unreachable: [
      "The server cannot be reached",
      "Check baseUrl, its http:// or https://, and that the server is running.",
    ],
    timeout: ["The server did not answer in time", "Raise --timeout if the model is slow."],
    "bad-response": ["The reply cannot be used", `Check that baseUrl is an API that speaks ${dialect}.`],
  };
  const [what, next] = advice[cause];
  const outcome = cause in outcomeOf ? outcomeOf[cause as keyof typeof outcomeOf] : (cause as Outage);
  return new Failure(outcome, `${what}: ${said.replace(/\.$/, "")}. ${next}`, said);
}
