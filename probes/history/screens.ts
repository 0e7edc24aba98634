// Requests that are the first try of several cases. Each of those has its own experiment for after a miss.

import {
  type Edit,
  label,
  newCode,
  openOrScript,
  replay,
  type Screen,
  type Target,
  twoCalls,
  withLabels,
} from "../../src/kit.ts";

const beside = (text: string | string[]): Edit => ({ kind: "text", text });

function once(name: string, build: (target: Target) => Promise<ReturnType<typeof replay>>): Screen {
  return (target) => target.shared(`screen of ${name}`, async (sharer) => sharer.send(await build(sharer)));
}

/** Text beside the call, and a JSON result with a `$ref` key. */
export const textAndRef = once("text and $ref", async (target) => {
  const result = JSON.stringify({ code: newCode(), $ref: "#/cities/1" });
  return replay(await openOrScript(target, withLabels), [result], beside(label("Amber", newCode())));
});

/** Text parts in the result and, where the protocol has them, beside the call. */
export const textParts = once("text parts", async (target) => {
  const result = [`${newCode()}\n`, label("Birch", newCode())];
  const edits = target.supports("nullable-text") ? [beside(["I will look it up. ", label("Amber", newCode())])] : [];
  return replay(await openOrScript(target, withLabels), [result], ...edits);
});

/** An empty result beside another and, where the protocol has it, empty text beside the calls. */
export const emptyTexts = once("empty texts", async (target) => {
  const edits = target.supports("nullable-text") ? [beside("")] : [];
  return replay(await openOrScript(target, twoCalls), ["", newCode()], ...edits);
});
