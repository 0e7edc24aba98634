import { setTimeout as sleep } from "node:timers/promises";
import { naturalStop } from "../compose.ts";
import { type Call, every, only, type Reply, textOf } from "../conversation.ts";
import { type Exchange, perInstance } from "../exchange.ts";
import { isOwnCallId } from "../ids.ts";
import { mapStrings, readJson } from "../json.ts";
import { type Faults, inStreams, refuseIf } from "./fault.ts";

const closingTag = "</tool_call>";
const overlapMs = 20;

const eachCall = (change: (call: Call, position: number, calls: Call[]) => Partial<Call>) => (reply: Reply) => {
  const calls = only("call", reply);
  for (const [position, call] of calls.entries()) Object.assign(call, change(call, position, calls));
};

const eachString = (change: (value: string) => unknown) => eachCall(({ args }) => ({ args: mapStrings(args, change) }));

function coerce(value: string): unknown {
  if (/^-?\d[\d_]*(?:\.\d+)?$/.test(value)) return Number(value.replaceAll("_", ""));
  return /^(?:null|true|false)$/.test(value) ? JSON.parse(value) : value;
}

const emptyArguments = eachCall(({ args }) => ({ args: args === "{}" ? "" : args }));

function replaceOutput(reply: Reply, text: string, calls: Call[]): void {
  reply.parts = [...only("reasoning", reply), ...(text ? [{ type: "text" as const, text }] : []), ...calls];
  if (reply.stop === "calls") reply.stop = naturalStop(reply);
}

function leakMarkup(reply: Reply): void {
  const markup = only("call", reply).map(
    (c) => `<tool_call>{"name": "${c.name}", "arguments": ${c.args}}${closingTag}`,
  );
  if (markup.length > 0) replaceOutput(reply, [textOf(reply), ...markup].join("\n").trim(), []);
}

const openStreams = perInstance(() => new Set<{ own: string[]; other?: string[] }>());

async function crossStreams(reply: Reply, exchange: Exchange): Promise<void> {
  const calls = only("call", reply);
  if (calls.length === 0) return;
  const open = openStreams(exchange);
  const neighbour = [...open].at(-1);
  const stream = { own: calls.map(({ args }) => args), other: neighbour?.own };
  if (neighbour) neighbour.other ??= stream.own;
  open.add(stream);
  await sleep(overlapMs);
  open.delete(stream);
  for (const [position, call] of calls.entries()) call.args = stream.other?.[position] ?? call.args;
}

/** Calls that are damaged between the model and the client. */
export const callFaults: Faults = {
  "trim-arguments": {
    description: "String arguments lose their leading and trailing whitespace.",
    reply: eachString((value) => value.trim()),
  },
  "coerce-arguments": {
    description: "String arguments that look like numbers, booleans or null are converted.",
    reply: eachString(coerce),
  },
  "round-arguments": {
    description: "Numbers in arguments pass through a double.",
    reply: eachCall(({ args }) => (readJson(args) === undefined ? {} : { args: JSON.stringify(JSON.parse(args)) })),
  },
  "cut-arguments-at-tag": {
    description: `A string argument ends where it holds ${closingTag}.`,
    reply: eachString((value) => value.split(closingTag)[0]),
  },
  "mangle-streamed-unicode": {
    description: "Some multi-byte characters in streamed arguments become U+FFFD.",
    reply: inStreams(eachString((value) => value.replace(/\P{ASCII}(\P{ASCII}{0,40})/gu, "\ufffd\ufffd$1"))),
  },
  "rename-tools": {
    description: "Double underscores in a called tool's name are collapsed.",
    reply: eachCall(({ name }) => ({ name: name.replace(/_{2,}/g, "_") })),
  },
  "hide-cutoff": {
    description: "A reply that the token cap cut short is reported as finished.",
    reply(reply) {
      reply.stop = naturalStop(reply);
    },
  },
  "wrong-finish-reason": {
    description: "A reply with calls gets an ordinary stop.",
    reply(reply) {
      if (reply.stop === "calls") reply.stop = "end";
    },
  },
  "phantom-finish-reason": {
    description: "Every finished reply gets the stop reason for calls, with or without one.",
    reply(reply) {
      if (reply.stop === "end") reply.stop = "calls";
    },
  },
  "no-finish-reason": {
    description: "A stream reaches its terminator without a finish reason.",
    rules: { streamEnd: "no-reason" },
  },
  "shared-stream-index": { description: "All streamed calls share one index.", rules: { streamIndex: "shared" } },
  "no-stream-index": { description: "Streamed calls have no index.", rules: { streamIndex: "none" } },
  "lose-streamed-arguments": {
    description: "The fragments of streamed arguments are never sent.",
    rules: { streamArguments: "never" },
  },
  "double-streamed-arguments": {
    description: "Streamed arguments come in fragments and then again whole.",
    rules: { streamArguments: "twice" },
  },
  "repeat-stream-starts": {
    description: "Each streamed block or item is started twice.",
    events: (events) =>
      events.flatMap((event) =>
        /(?:block_?|step\.)start$|item\.added$/i.test(event.name ?? "") ? [event, event] : event,
      ),
  },
  "orphan-stream-deltas": {
    description: "An Anthropic stream's fragments name blocks that were never started.",
    events: (events) =>
      events.map((event) =>
        event.name === "content_block_delta" ? { ...event, data: { ...event.data, index: 99 } } : event,
      ),
  },
  "lose-streamed-calls": {
    description: "A stream holds only the first of several calls.",
    reply: inStreams((reply) => replaceOutput(reply, textOf(reply), only("call", reply).slice(0, 1))),
  },
  "cross-streams": {
    description: "Streams that overlap in time get each other's arguments.",
    reply: inStreams(crossStreams),
  },
  "empty-call-ids": {
    description: "Call ids are empty.",
    rules: { strictIds: false },
    reply: eachCall(() => ({ id: "" })),
  },
  "duplicate-call-ids": {
    description: "The calls of one turn share an id.",
    rules: { strictIds: false },
    reply: eachCall((_call, _position, [first]) => ({ id: first?.id })),
  },
  "reused-call-ids": {
    description: "Every turn numbers its calls call_0, call_1.",
    reply: eachCall((_, position) => ({ id: `call_${position}` })),
  },
  "long-call-ids": {
    description: "Call ids are longer than 64 characters.",
    rules: { strictIds: false },
    reply: eachCall(({ id }) => ({ id: id?.padEnd(96, id) })),
  },
  "odd-call-ids": {
    description: "Call ids hold dots and colons.",
    rules: { strictIds: false },
    reply: eachCall(({ id, name }) => ({ id: `functions.${name.slice(0, 12)}:${id}` })),
  },
  "reject-own-ids": {
    description: "The server refuses the call ids that it issued.",
    request: refuseIf(
      ({ messages }) => every("call", messages).some(({ id = "" }) => isOwnCallId(id)),
      "Tool call id must be a-z, A-Z, 0-9, with a length of 9.",
    ),
  },
  "drop-no-argument-calls": {
    description: "A streamed call without arguments vanishes.",
    reply: inStreams((reply) => {
      const calls = only("call", reply);
      const kept = calls.filter(({ args }) => args !== "{}");
      if (kept.length < calls.length) replaceOutput(reply, textOf(reply), kept);
    }),
  },
  "empty-argument-string": {
    description: 'A call without arguments has "" for them, which is accepted on replay.',
    reply: emptyArguments,
  },
  "reject-empty-arguments": {
    description: 'A streamed call without arguments has "" for them, which is refused on replay.',
    request: refuseIf(
      ({ messages }) => every("call", messages).some(({ args }) => args === ""),
      "Invalid tool call arguments: Expecting value: line 1 column 1 (char 0)",
    ),
    reply: inStreams(emptyArguments),
  },
  "leak-markup": {
    description: "Streams carry <tool_call> markup as text in place of calls.",
    reply: inStreams(leakMarkup),
  },
  "leak-markup-always": {
    description: "All replies carry <tool_call> markup as text in place of calls.",
    reply: leakMarkup,
  },
  "markup-debris": {
    description: `A stray ${closingTag} is left in the text beside parsed calls.`,
    reply(reply) {
      const calls = only("call", reply);
      if (calls.length > 0) replaceOutput(reply, textOf(reply) + closingTag, calls);
    },
  },
};
