// Compares a request as canary sent it with the same request as the upstream read it. A gateway may add to it, and may
// move, join or wrap its texts. What it may not do is lose something.

import { isDeepStrictEqual } from "node:util";
import type { Call, Tool } from "../conversation/conversation.ts";
import type { Difference, Subject } from "../conversation/relay.ts";
import type { Dialect, Request, Step } from "../dialects/dialect.ts";
import { parseJson } from "../json.ts";
import * as upstream from "../simulator/index.ts";
import { clip, oneLine } from "../text.ts";
import { fieldNamed, fieldWith, nothing, shown, stringsIn } from "./fields.ts";

/** One request on both sides of the gateway. */
export interface Sides {
  dialect: Dialect;
  sent: Request;
  sentBody: unknown;
  received: upstream.Request;
  arrival: upstream.Observed;
}

const squeezed = (text: string) => text.replace(/\s+/g, " ").trim();
export const holds = (whole: string, text: string): boolean => squeezed(whole).includes(squeezed(text));

const textsOf = (result: upstream.Result) => [...result.texts, ...result.texts.flatMap(upstream.unwrap)].join("\n");

export function contentDifferences(sides: Sides): Difference[] {
  return [
    ...lostTexts(sides),
    ...toolDifferences(sides),
    ...callDifferences(sides),
    ...resultDifferences(sides),
    ...lostImages(sides),
  ];
}

function lostTexts({ dialect, sent, sentBody, received }: Sides): Difference[] {
  const { messages } = received;
  const results = upstream.every("result", messages).map(textsOf);
  const visible = [...messages.map(upstream.textOf), ...results].join("\n");
  const reasoning = upstream.every("reasoning", messages).map(({ text }) => text);
  const all = [...reasoning, visible].join("\n");
  const newestPrompt = sent.messages.findLastIndex(({ role }) => role === "user");
  const textsIn = (step: Step, at: number): [Subject, string | undefined][] => {
    if (step.role === "results") {
      const contents = step.results.flatMap(({ content }) => content).filter((part) => typeof part === "string");
      return [...contents.map((text): [Subject, string] => ["results", text]), ["text", step.text]];
    }
    if (step.role !== "assistant") return [[step.role === "system" ? "system" : "text", step.text]];
    const turn = dialect.read(step.wire);
    // Signed reasoning is followed by its signature. That of a finished or a scripted turn may be dropped.
    const isDue = turn.signatures.length === 0 && !sent.scripted && at > newestPrompt;
    return [
      ["text", turn.text],
      ["reasoning", isDue ? turn.reasoning : undefined],
    ];
  };
  const system = (sent.system ?? []).map((text): [Subject, string] => ["system", text]);
  return [...system, ...sent.messages.flatMap(textsIn)].flatMap(([subject, text]) => {
    if (!text || holds(subject === "reasoning" ? all : visible, text)) return [];
    // Parts may have been joined with something between them.
    const isSplit = fieldWith(sentBody, text) === undefined;
    const parts = isSplit ? stringsIn(sentBody).filter((part) => part.length > 3 && text.includes(part)) : [text];
    return parts
      .filter((part) => !holds(subject === "reasoning" ? all : visible, part))
      .map((part) => ({ subject, field: fieldWith(sentBody, part) ?? subject, sent: shown(part), received: nothing }));
  });
}

/** A gateway may change a name that the upstream would refuse. */
export const counterpart = (tool: Tool, { tools }: upstream.Request): upstream.Tool | undefined =>
  tools.find(({ name }) => name === tool.name) ??
  tools.find(({ description }) => description?.includes(tool.description));

function toolDifferences({ sent, sentBody, received }: Sides): Difference[] {
  // Leaving the tools out is one way to forbid them.
  if (sent.toolChoice === "none") return [];
  return (sent.tools ?? []).flatMap((tool): Difference[] => {
    const field = fieldWith(sentBody, tool.description)?.replace(/\.description$/, "") ?? "tools";
    const theirs = counterpart(tool, received);
    if (!theirs) return [{ subject: "tools", field, sent: shown(tool.name), received: nothing }];
    if (isDeepStrictEqual(theirs.schema, tool.parameters)) return [];
    const schema = stringsIn(theirs.schema).join("\n").toLowerCase();
    const lost = stringsIn(tool.parameters).find(
      (text) => !/^(#|https?:)/.test(text) && !schema.includes(text.toLowerCase()),
    );
    if (lost === undefined) return [];
    return [
      {
        subject: "schema",
        field: `${field}: ${fieldWith(tool.parameters, lost)}`,
        sent: shown(lost),
        received: nothing,
      },
    ];
  });
}

export const callText = ({ name, argumentsText }: Call): string => clip(oneLine(`${name}(${argumentsText})`), 200);
export const theirCallText = ({ name, args }: upstream.Call): string => callText({ name, argumentsText: args });

/** The simulator rounds large integers where it reads arguments as an object, so both sides are rounded. */
const rounded = (args: string): unknown => (parseJson(args) ? JSON.parse(args) : {});

export function isSameCall(ours: Call, { args }: upstream.Call): boolean {
  // A gateway may give the upstream a function with one string in place of a free-form tool.
  if (ours.freeform) return [args, ...stringsIn(parseJson(args))].includes(ours.argumentsText);
  return isDeepStrictEqual(rounded(ours.argumentsText), rounded(args));
}

const sentCalls = ({ dialect, sent }: Sides): Call[] =>
  sent.messages.flatMap((step) => (step.role === "assistant" ? dialect.read(step.wire).calls : []));

function callDifferences(sides: Sides): Difference[] {
  const { sentBody, received } = sides;
  const fieldOf = (call: Call) => fieldWith(sentBody, stringsIn(call.arguments)[0] ?? call.argumentsText) ?? "calls";
  const ours = sentCalls(sides);
  const left = upstream.every("call", received.messages);
  const unmatched = ours.filter((call) => {
    const at = left.findIndex((theirs) => isSameCall(call, theirs));
    return at < 0 || !left.splice(at, 1);
  });
  const lost = unmatched.map((call, at): Difference => {
    const theirs = left[at];
    return {
      subject: "calls",
      field: fieldOf(call),
      sent: callText(call),
      received: theirs ? theirCallText(theirs) : nothing,
    };
  });

  const repeated = (ids: (string | undefined)[]) => ids.find((id, at) => id && ids.indexOf(id) < at);
  const shared = upstream
    .steps(received.messages)
    .map(({ calls }) => repeated(calls.map(({ id }) => id)))
    .find(Boolean);
  const [first] = ours;
  if (!shared || !first || repeated(ours.map(({ id }) => id))) return lost;
  const ids = first.id ? "calls with ids of their own" : "calls without ids";
  const field = fieldOf(first);
  return [{ subject: "call-ids", field, sent: ids, received: `calls that share the id ${shown(shared)}` }, ...lost];
}

function resultDifferences({ sent, sentBody, received, arrival }: Sides): Difference[] {
  const theirs = upstream.steps(received.messages).flatMap(({ calls, results }) =>
    results.map((result, at) => {
      const named = calls.filter(({ id }) => id && id === result.id);
      return { result, call: named.length === 1 ? named[0] : calls[at] };
    }),
  );
  const ours = sent.messages.flatMap((step) => (step.role === "results" ? step.results : []));
  return ours.flatMap(({ content, call, isError }): Difference[] => {
    const [text] = [content].flat();
    const matches = typeof text === "string" && text ? theirs.filter(({ result }) => holds(textsOf(result), text)) : [];
    const [match] = matches;
    if (!match || matches.length > 1) return [];
    if (match.call && !isSameCall(call, match.call)) {
      const field = fieldWith(sentBody, String(text)) ?? "results";
      return [
        {
          subject: "pairing",
          field,
          sent: `the result of ${callText(call)}`,
          received: `that of ${theirCallText(match.call)}`,
        },
      ];
    }
    if (!isError || match.result.failed) return [];
    const flag = fieldNamed(sentBody, /^(is_error|error|status)$/);
    const lacking = arrival.lacks?.includes("error-flag") || undefined;
    return [
      {
        subject: "error-flag",
        field: flag?.field ?? "the error flag",
        sent: flag?.value ?? "true",
        received: nothing,
        lacking,
      },
    ];
  });
}

/** An image may move to a message of its own, where the upstream takes none in a result. */
function lostImages({ sent, sentBody, received: { messages } }: Sides): Difference[] {
  const holders = sent.messages.flatMap((step): { image?: string; role?: string }[] =>
    step.role === "results" ? step.results : [step],
  );
  const theirs = [
    ...upstream.every("image", messages),
    ...upstream.every("result", messages).flatMap(({ images }) => images),
  ];
  return holders.flatMap(({ image }): Difference[] => {
    if (!image || theirs.length > 0) return [];
    return [
      { subject: "images", field: fieldWith(sentBody, image) ?? "the image", sent: "an image", received: "no image" },
    ];
  });
}
