import { expect } from "vitest";
import { exitCode } from "../../src/results/exit-code.ts";
import { emptyHistory, fold } from "../../src/results/fold.ts";
import { probe, simulate, verdicts } from "../support/probing.ts";
import { inVirtualTime } from "./virtual-time.ts";

export const refusal = (message, status = 400) => ({ status, body: { error: { message } } });
export const notice = (content, finish_reason = "stop") => ({
  status: 200,
  body: { choices: [{ message: { role: "assistant", content }, finish_reason }] },
});

export const forms = {
  "a 400 in unknown words": () => refusal("Konto gesperrt"),
  "a 400 that differs each time": (count) => refusal(`Key expired at 12:00:${count} (request id: r${count}x)`),
  "a 400 that sounds like a finding": () => refusal("Tool results must be in the same order as the tool calls."),
  "a notice under 200": (count) => notice(`Your balance is 0. Please top up. Reference ${count}`),
  "a 400 that sounds like the model's slip": () => refusal("This account is blocked under our content policy."),
  "notices that take turns": (count) => notice(["Busy.", "No channel is free.", "Try later."][count % 3]),
  "a notice that says it was cut": () => notice("Your balance is 0. Please top up.", "length"),
  "an empty reply": () => notice(""),
  "a 500": () => refusal("Oops", 500),
};

const faults = ["pair-by-position", "lose-streamed-calls", "ignore-tool-choice"];

export async function suite(gate, faultNames = faults, options = {}) {
  const baseUrl = await simulate(...faultNames);
  let count = 0;
  const work = () => probe({ baseUrl, models: "gemini-3.8-flash" }, options);
  return inVirtualTime({ gate: (request) => gate(++count, request) }, work);
}

export const changed = (run, usual) =>
  Object.entries(verdicts(run)).filter(([name, now]) => now !== verdicts(usual)[name]);

export async function expectOnlyErrors(outage, start, usual) {
  let struck = false;
  const run = await suite((count) => {
    struck ||= count >= start;
    return struck ? outage(count) : undefined;
  });
  const history = emptyHistory(usual);
  fold(history, usual);
  const changes = fold(history, run);
  const other = changed(run, usual).filter(([, now]) => !now.startsWith("error"));
  expect({ start, other, changes }).toEqual({ start, other: [], changes: [] });
  // Runs differ by a few requests, so the last starts may come too late.
  expect([start, exitCode(run.results, { changes, gaps: [] }, "change")]).toEqual([start, struck ? 3 : 0]);
}
