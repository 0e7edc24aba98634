// Reads stored evidence for what a reader looks for: the fault itself, and how the trial differs from its control.

import { diffArrays } from "diff";
import { parseJson } from "../json.ts";
import type { Evidence, ProbeText, Result, Transcript } from "../schema/run.ts";
import { clip } from "../text.ts";

/** What should have happened beside what did, in the probe's words if it gave any. */
export function contrastOf({ outcome, evidence }: Result, probe: ProbeText | undefined): Evidence["contrast"] {
  if (!evidence || evidence.contrast) return evidence?.contrast;
  const { trial, control, pairs } = evidence;
  const [changed] = evidence.changed ?? [];
  if (changed && !pairs) {
    return { expected: `${changed.field}: ${changed.sent}`, actual: `Out of the gateway: ${changed.received}` };
  }
  if (trial.status >= 400 || trial.status === 0) {
    const twin = control && control.status < 400 ? `, as the control was (HTTP ${control.status})` : "";
    return {
      expected: `The request is accepted${twin}.`,
      actual: `${statusText(trial.status)}: ${clip(trial.answer, 400)}`,
    };
  }
  if (pairs) {
    const codes = (field: "sent" | "answered") => pairs.map((pair) => `${pair.key}=${pair[field] ?? "?"}`).join(", ");
    return { expected: codes("sent"), actual: codes("answered") };
  }
  const title = probe?.outcomes[outcome]?.title;
  return probe && title ? { expected: probe.requirement, actual: `HTTP ${trial.status}. ${title}.` } : undefined;
}

const statusText = (status: number) => (status === 0 ? "No HTTP reply" : `HTTP ${status}`);

/** How a reply ended and who gave it, such as `HTTP 200, stop reason "stop"`. */
export function replyFacts({ status, stopReason, sentTo }: Transcript, { provider, model }: Result): string {
  const elsewhere = sentTo && (sentTo.provider !== provider || sentTo.model !== model);
  return [
    statusText(status),
    stopReason && `stop reason "${stopReason}"`,
    elsewhere && `from ${sentTo.provider} / ${sentTo.model}`,
  ]
    .filter(Boolean)
    .join(", ");
}

export interface UpstreamMessage {
  label: string;
  /** Its file among a finding's downloads. */
  name: string;
  whole: string;
  /** Short enough for a page. */
  shown: string;
}

/** What the gateway sent to the simulated upstream and got back, in order. */
export function upstreamMessages({ upstream = [] }: Transcript): UpstreamMessage[] {
  const message = (label: string, name: string, whole: string) => {
    const body = parseJson(whole);
    return { label, name, whole, shown: clip(body ? JSON.stringify(body, shortStrings(240)) : whole, 2500) };
  };
  return upstream.flatMap(({ path, request, status, reply }, at) => {
    const [again, suffix] = at > 0 ? [" next", `-${at + 1}`] : ["", ""];
    return [
      message(`What the gateway sent upstream${again}, to ${path}`, `upstream-request${suffix}.json`, request),
      message(`What the simulated upstream answered, with HTTP ${status}`, `upstream-reply${suffix}.txt`, reply),
    ];
  });
}

const shortStrings = (length: number) => (_: string, value: unknown) => {
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "string" || value.length <= length) return value;
  return `${value.slice(0, length / 2)}...${value.slice(-length / 2)}`;
};

export interface DiffLine {
  /** `-` is only in the control, and `+` only in the trial. */
  sign: "-" | "+" | " ";
  text: string;
}

const context = 2;
const longestDiff = 60;

/** The lines in which the trial's request differs from the control's. None if they are the same. */
export function differenceOf({ trial, control }: Evidence): DiffLine[] | undefined {
  const parts = control && diffArrays(linesOf(control), linesOf(trial), { maxEditLength: 400 });
  const lines = parts?.flatMap(({ added, removed, value }) =>
    value.map((text): DiffLine => ({ sign: added ? "+" : removed ? "-" : " ", text })),
  );
  if (!lines?.some(({ sign }) => sign !== " ")) return lines && [];
  const isNear = (at: number) =>
    lines.slice(Math.max(at - context, 0), at + context + 1).some(({ sign }) => sign !== " ");
  const omission: DiffLine = { sign: " ", text: "..." };
  const near = lines.flatMap((line, at) => (isNear(at) ? [line] : isNear(at - 1) && at > 0 ? [omission] : []));
  return near.length > longestDiff ? [...near.slice(0, longestDiff), omission] : near;
}

function linesOf({ request, sentTo }: Transcript): string[] {
  const body = JSON.stringify(parseJson(request) ?? request, shortStrings(160), 1).split("\n");
  // A comma that comes and goes with the next member is no difference.
  return [
    ...(sentTo ? [`To ${sentTo.provider} / ${sentTo.model}`] : []),
    ...body.map((line) => line.replace(/,$/, "")),
  ];
}
