import { stripVTControlCharacters } from "node:util";
import chalk from "chalk";
import { targetKey } from "../results/history.ts";
import type { Result, Run, Status } from "../schema/run.ts";
import { clip, oneLine } from "../text.ts";
import { groupsOf, type Some, statusesWorstFirst } from "./cases.ts";
import * as say from "./wording.ts";

export const width = 80;

const looks: Record<Status, { mark: string; paint(text: string): string }> = {
  fail: { mark: "F", paint: chalk.red.bold },
  warn: { mark: "w", paint: chalk.yellow },
  error: { mark: "E", paint: chalk.magenta },
  inconclusive: { mark: "?", paint: chalk.cyan },
  pass: { mark: "✓", paint: chalk.green },
  untestable: { mark: "-", paint: chalk.dim },
  skipped: { mark: "·", paint: chalk.dim },
};
export const painted = (status: Status, text: string = status): string => looks[status].paint(text);

const gravest = (results: Result[]) =>
  results.toSorted((a, b) => statusesWorstFirst.indexOf(a.status) - statusesWorstFirst.indexOf(b.status))[0];

const targetName = (result: Result): string => oneLine(say.targetName(result));

function table(head: string[], rows: string[][]): string {
  const lengthOf = (cell = "") => stripVTControlCharacters(cell).length;
  const lines = [head.map((name) => chalk.bold(name)), ...rows];
  const widths = head.map((_, at) => Math.max(...lines.map((cells) => lengthOf(cells[at]))));
  const padded = (cell: string, at: number) => cell + " ".repeat((widths[at] ?? 0) - lengthOf(cell));
  return lines.map((cells) => cells.map(padded).join(" ").trimEnd()).join("\n");
}

/** Fits 80 columns: probes by targets while they fit, and beyond that targets by groups of probes. */
export function matrix(run: Run): string {
  const targets = groupsOf(run.results, targetKey).filter((results) =>
    results.some(({ outcome }) => outcome !== "no-key"),
  );
  if (targets.length === 0) return "";
  return targets.length <= 16 ? byProbe(run, targets) : byTarget(run, targets);
}

function byProbe({ probes, results }: Run, targets: Some<Result>[]): string {
  const cell = (result: Result | undefined) => {
    if (!result) return "";
    const { status, outcome } = result;
    if (targets.length === 1) return `${painted(status, status.padEnd(12))} ${clip(outcome, 32)}`;
    return painted(status, targets.length <= 3 ? status : looks[status].mark.padEnd(2));
  };
  const reached = probes.filter(({ id }) => results.some(({ probe }) => probe === id));
  const rows = reached.map(({ id }) => [
    clip(id, 30),
    ...targets.map((results) => cell(gravest(results.filter(({ probe }) => probe === id)))),
  ]);
  const names = targets.map(([first], at) =>
    clip(`${targets.length > 1 ? `${at + 1}`.padEnd(3) : ""}${targetName(first)}`, width),
  );
  const head = ["probe", ...targets.map((_, at) => (targets.length > 1 ? `${at + 1}` : "verdict"))];
  const legend = statusesWorstFirst.map((status) => `${painted(status, looks[status].mark)} ${status}`).join("  ");
  return [names.join("\n"), table(head, rows), ...(targets.length > 3 ? [legend] : [])].join("\n\n");
}

function byTarget({ probes }: Run, targets: Some<Result>[]): string {
  const groups = groupsOf(probes, ({ group }) => group).slice(0, 4);
  const nameWidth = width - groups.length * 13;
  const head = ["target", ...groups.map(([{ group }]) => clip(oneLine(group), 12))];
  const rows = targets.map((results) => [
    clip(targetName(results[0]), nameWidth).padEnd(nameWidth),
    ...groups.map((members) => {
      const status = gravest(results.filter(({ probe }) => members.some(({ id }) => id === probe)))?.status;
      return status ? painted(status, status.padEnd(12)) : "";
    }),
  ]);
  // The head is repeated, so that one is always on the screen.
  const pages = Array.from({ length: Math.ceil(rows.length / 40) }, (_, page) => rows.slice(page * 40, page * 40 + 40));
  return pages.map((page) => table(head, page)).join("\n\n");
}
