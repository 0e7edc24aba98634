import { Template } from "@huggingface/jinja";
import { TemplateRefusal } from "../judgement.ts";
import { str } from "./builtins.ts";
import { toData } from "./engine.ts";

/** As in the sandbox that Transformers renders in. */
const LONGEST_RANGE = 100_000;

function range(first: number, second?: number, step = 1): number[] {
  const [start, stop] = second === undefined ? [0, first] : [first, second];
  const length = Math.ceil((stop - start) / step);
  if (!(length <= LONGEST_RANGE)) throw new Error(`range() may hold at most ${LONGEST_RANGE} numbers`);
  return Array.from({ length }, (_, i) => start + i * step);
}

/** Takes dicts, lists of pairs and keyword arguments; the later wins. */
function dict(...sources: unknown[]): object {
  const parts = sources.map((value) => toData({ type: "ObjectValue", value }));
  return Object.fromEntries(parts.flatMap((part) => (Array.isArray(part) ? part : Object.entries(part ?? {}))));
}

// The engine hands its date formatter only to its own Template class.
const clock = new Template("{{ strftime_now(format) }}");

export const GLOBALS = {
  true: true,
  True: true,
  false: false,
  False: false,
  none: null,
  None: null,
  range,
  dict,
  strftime_now: (format: string) => clock.render({ format }),
  raise_exception: (message: unknown) => {
    throw new TemplateRefusal(str(message));
  },
};
