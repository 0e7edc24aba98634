// What a gateway made of one request. It is known only where canary serves the gateway's upstream.

/** One request from the gateway to its upstream, and the answer. It holds no header or query value. */
export interface Hop {
  path: string;
  request: string;
  status: number;
  reply: string;
}

/** What a gateway can lose or change. */
export type Subject =
  | "system"
  | "text"
  | "tools"
  | "schema"
  | "calls"
  | "call-ids"
  | "results"
  | "images"
  | "pairing"
  | "error-flag"
  | "reasoning"
  | "signature"
  | "tool-choice"
  | "parallel-switch"
  /** The gateway turned parallel calls off by itself. */
  | "parallel-imposed"
  | "json-answer"
  | "token-cap"
  /** The upstream refused the request, and the gateway sent it again without its reasoning. */
  | "retry"
  /** The upstream refused the request, and names this field. */
  | "refusal"
  | "reply-text"
  | "reply-calls"
  | "reply-integers"
  | "stop-reason";

/** The loss of these does not change what the simulated model does. */
export const unseenByModel: Subject[] = ["signature", "reasoning", "retry"];

/** One thing that left the gateway otherwise than it came. */
export interface Difference {
  subject: Subject;
  /** Where it stands in the message that the gateway was given. */
  field: string;
  sent: string;
  received: string;
  /** The upstream's protocol has no way to say it. */
  lacking?: true;
}

export interface Relay {
  /** None if the gateway answered by itself, and several if it tried again. */
  hops: Hop[];
  /** The same for requests that went to one deployment. */
  route?: string;
  differences: Difference[];
  /** The upstream's last word, if that was a refusal. `mistranslated`: it was the gateway's doing, and not the client's. */
  refusal?: { message: string; mistranslated: boolean };
}

export const differenceText = ({ field, sent, received }: Difference): string =>
  `${field} went in as ${sent} and came out as ${received}`;
