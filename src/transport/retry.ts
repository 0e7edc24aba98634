import type { HttpProblem } from "./http.ts";

export interface Trouble extends HttpProblem {
  status: number | undefined;
  /** The wait that the server asked for. */
  asked: number | undefined;
  everAnswered: boolean;
  /** It has come again and again, and no retry has ever got past it. */
  steady: boolean;
}

const longestWaitMs = 130_000;

function attemptsFor({ kind, lasting, status, everAnswered, steady }: Trouble): number {
  if (lasting) return 1;
  if (steady) return 2;
  if (kind === "overloaded") return 4;
  if (kind === "unreachable") return 2;
  // From a server that has never answered, a hang or a web page is far more likely a wrong address than bad luck.
  if (kind === "timeout") return everAnswered ? 2 : 1;
  if (kind === "bad-response") return everAnswered ? 3 : status === undefined || status === 200 ? 2 : 1;
  return 1;
}

/** How long to wait before another attempt, or nothing if there is to be none. Rate limits have rules of their own. */
export function retryWaitMs(trouble: Trouble, attempt: number): number | undefined {
  if (attempt >= attemptsFor(trouble) || (trouble.asked ?? 0) > longestWaitMs) return undefined;
  if (trouble.steady) return 0;
  const first = trouble.kind === "overloaded" ? 400 : 50;
  return trouble.asked ?? first * 2 ** (attempt - 1);
}

/** Whether no further request to this model under this key can succeed. */
export function stopsTarget({ kind, status, asked, everAnswered }: Trouble): boolean {
  if (kind === "quota" || kind === "unreachable" || (asked ?? 0) > longestWaitMs) return true;
  // After an answer, a 403 or 404 may concern one request alone: a firewall rule, or a stream that is not allowed.
  if (kind === "auth") return !everAnswered || status !== 403;
  return !everAnswered && (kind === "model-unavailable" || kind === "endpoint-unsupported");
}

/** Gateways crash on a request that they cannot translate, and say "no such endpoint" of an option that they lack. */
export function mayBeRefusal({ kind, status }: Pick<Trouble, "kind" | "status">): boolean {
  return status === 500 || (status !== 200 && (kind === "model-unavailable" || kind === "endpoint-unsupported"));
}
