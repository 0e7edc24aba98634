import chalk from "chalk";
import Table from "cli-table3";
import { targetKey } from "../results/history.ts";
import type { Result, Run, Status } from "../schema/run.ts";
import { clip, oneLine } from "../text.ts";
import { gravity, groupsOf, type Some } from "./cases.ts";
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
  results.toSorted((a, b) => gravity.indexOf(a.status) - gravity.indexOf(b.status))[0];

const targetName = (result: Result): string => oneLine(say.targetName(result));

function table(head: string[], rows: string[][]): string {
  const lines = [
    "top",
    "bottom",
    "left",
    "right",
    "mid",
    "top-mid",
    "top-left",
    "top-right",
    "bottom-mid",
    "bottom-left",
    "bottom-right",
    "left-mid",
    "mid-mid",
    "right-mid",
  ];
  const chars = { ...Object.fromEntries(lines.map((line) => [line, ""])), middle: " " };
  const drawn = new Table({
    head,
    chars,
    style: { head: chalk.level ? ["bold"] : [], border: [], "padding-left": 0, "padding-right": 0 },
  });
  drawn.push(...rows);
  return drawn.toString().replace(/ +$/gm, "");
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
  const legend = gravity.map((status) => `${painted(status, looks[status].mark)} ${status}`).join("  ");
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
  // The table library takes more than linear time in rows, and a repeated head helps the reader too.
  const pages = Array.from({ length: Math.ceil(rows.length / 40) }, (_, page) => rows.slice(page * 40, page * 40 + 40));
  return pages.map((page) => table(head, page)).join("\n\n");
}
