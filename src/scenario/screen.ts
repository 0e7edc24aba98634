// A healthy endpoint passes nearly every case at the first try, so one request can be the first try of several.
// Experiments with a single change follow only after a miss.

import type { Exchange } from "../conversation/exchange.ts";
import type { Observation } from "../experiment/arm.ts";
import { type Target, unlessNoVerdict } from "../experiment/probe.ts";
import { codesIn, recalls } from "./codes.ts";

/** Gives a shared exchange, or nothing where it does not hold what the case tests. */
export type Screen = (target: Target) => Promise<Exchange | undefined>;

/** Whether every code in the screen's last results, and beside its calls, came back. Nothing if there is no screen. */
export async function screen(target: Target, shared: Screen | undefined): Promise<Observation | undefined> {
  // More trials were asked for, or each request must have one change so that a gateway's fault can be pinned on it.
  if (!shared || target.trials > 1 || target.exact) return undefined;
  const exchange = await shared(target).catch(unlessNoVerdict);
  if (!exchange) return undefined;
  const isClean =
    !exchange.refusal && !exchange.wasResent && codesSent(exchange).every((code) => recalls(exchange, code));
  return { exchange, wrong: isClean ? undefined : "missed" };
}

function codesSent({ conversation }: Exchange): string[] {
  const texts = conversation.messages.slice(-2).flatMap((message) => {
    if (message.role === "results") return message.results.flatMap(({ content }) => content);
    return message.role === "assistant"
      ? message.edits.flatMap((edit) => (edit.kind === "text" && edit.text) || [])
      : [];
  });
  return codesIn(texts.join(" "));
}
