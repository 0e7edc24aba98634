import { isDeepStrictEqual } from "node:util";
import { type Json, type JsonObject, merge, number, object, omit } from "../json.ts";
import { valueAt } from "../json-path.ts";
import { thinkingBudget } from "./anthropic/request.ts";
import { dialects } from "./index.ts";

/** A way round an optional parameter that an endpoint refuses. None touches what a probe measures. */
export interface Adaptation {
  note: string;
  /** Whether this refusal of this body asks for it. */
  answers(message: string, body: JsonObject): boolean;
  apply(body: JsonObject): JsonObject;
}

function dropping(field: string): Adaptation {
  return {
    note: `left out ${field}`,
    answers: (message, body) => body[field] !== undefined && new RegExp(`\\b${field}\\b`, "i").test(message),
    apply: (body) => omit(body, field),
  };
}

function renaming(from: string, to: string, answers: Adaptation["answers"]): Adaptation {
  return {
    note: `sent ${to} for ${from}`,
    answers: (message, body) => body[from] !== undefined && answers(message, body),
    apply: (body) => (body[from] === undefined ? body : { ...omit(body, from), [to]: body[from] }),
  };
}

const thinkingOf = (body: JsonObject) => body.thinking ?? object(body.additionalModelRequestFields).thinking;

function thinking(note: string, refused: RegExp, mode: JsonObject | undefined): Adaptation {
  return {
    note,
    answers: (message, body) => refused.test(message) && thinkingOf(body) !== undefined,
    apply(body) {
      if (thinkingOf(body) === undefined) return body;
      if (body.thinking) return { ...body, thinking: mode };
      return {
        ...body,
        additionalModelRequestFields: { ...object(body.additionalModelRequestFields), thinking: mode },
      };
    },
  };
}

function withoutEffort(body: JsonObject): JsonObject {
  const rest = omit(body, "reasoning", "reasoning_effort", "output_config");
  const { additionalModelRequestFields: passedOn } = body;
  return passedOn ? { ...rest, additionalModelRequestFields: withoutEffort(object(passedOn)) } : rest;
}

const smallCap = 2048;
const capFields = Object.values(dialects).flatMap((dialect) => dialect.capFields);
const capTooLarge = /too large|less than|at most|exceed|maximum|greater than|range|<=/i;

function lowerCap(body: JsonObject): JsonObject {
  const tooLarge = capFields.filter((path) => (number(valueAt(body, path)) ?? 0) > smallCap);
  const patches = tooLarge.map((path) => object(path.reduceRight<Json>((value, key) => ({ [key]: value }), smallCap)));
  return patches.reduce(merge, body);
}

/** Tried in this order, each at most once. */
export const adaptations = {
  "no-temperature": dropping("temperature"),
  "lower-token-cap": {
    note: `lowered the token cap to ${smallCap}`,
    answers: (message, body) =>
      /max(imum)?[_ ]?\w{0,12}[_ ]?tokens|context length/i.test(message) &&
      capTooLarge.test(message) &&
      !isDeepStrictEqual(lowerCap(body), body),
    apply: lowerCap,
  },
  "max-completion-tokens": renaming(
    "max_tokens",
    "max_completion_tokens",
    (message) =>
      /max_completion_tokens/.test(message) || (/max_tokens/.test(message) && /support|unknown/i.test(message)),
  ),
  "max-tokens": renaming("max_completion_tokens", "max_tokens", (message) => /max_completion_tokens/.test(message)),
  "no-reasoning-effort": {
    note: 'set reasoning_effort to "none"',
    answers: (message) => /set reasoning_effort to .?none/i.test(message),
    apply: (body) => ({ ...body, reasoning_effort: "none" }),
  },
  "no-stream-options": dropping("stream_options"),
  "no-include": {
    ...dropping("include"),
    answers: (message, body) => body.include !== undefined && /\binclude\b|encrypted.content is not/i.test(message),
  },
  "no-effort": {
    note: "left out the reasoning effort",
    answers: (message, body) =>
      (/effort|output_?config|reasoning/i.test(message) && !isDeepStrictEqual(withoutEffort(body), body)) ||
      // A gateway turns this field into thinking, and the upstream then complains of that.
      (/thinking/i.test(message) && body.reasoning_effort !== undefined),
    apply: withoutEffort,
  },
  "adaptive-thinking": thinking("asked for adaptive thinking", /thinking\.type\.enabled/, { type: "adaptive" }),
  "budgeted-thinking": thinking("asked for a thinking budget", /adaptive/, thinkingBudget),
  "no-thinking": thinking("left out thinking", /thinking|reasoning/i, undefined),
} satisfies Record<string, Adaptation>;

export type AdaptationId = keyof typeof adaptations;
