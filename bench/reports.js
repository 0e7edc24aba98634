// The commands that read stored results.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { canary, folder, labs, measure, openModel, probe, readReport, times, typical } from "./measure.js";
import { withSimulator } from "./servers.js";
import { number, printCommand, printTarget } from "./table.js";

let sample;

/** One real run on four targets, of which the first swaps results. */
function sampleRun() {
  sample ??= withSimulator([], (healthy) =>
    withSimulator(["--fault", "pair-by-position"], (faulty) =>
      probe(labs(4, (at) => ({ baseUrl: at ? healthy : faulty, models: openModel }))),
    ),
  );
  return sample;
}

/** One of the sample's stored files, grown to `count` targets. With a `shift`, other targets have the fault. */
async function grown(name, count, shift = 0) {
  const stored = readReport((await sampleRun()).cwd, name);
  const repeat = (items) => {
    const texts = items.map((item) => JSON.stringify(item));
    return times(count, (at) => {
      const original = `"lab-${(at + shift) % 4}"`;
      const own = texts.filter((text) => text.includes(original));
      // Each target has ids of its own, as in a real run.
      const renamed = (text) => text.replaceAll(original, `"lab-${at}"`).replace(/\b(req|call)_(?=\w{8})/g, `$&${at}`);
      return own.map((text) => JSON.parse(renamed(text)));
    }).flat();
  };
  const list = name === "history.json" ? "cases" : "results";
  return { ...stored, targets: repeat(stored.targets), [list]: repeat(stored[list]) };
}

/** One case in twenty flips every month. Confirmations add nothing to history, so the days between need no runs. */
function ageTwoYears(history) {
  for (const known of history.cases.filter(({ verdicts }, at) => verdicts.length > 0 && at % 20 === 0)) {
    const [now] = known.verdicts;
    const past = times(24, (month) => {
      const at = new Date(Date.parse(now.firstSeen) - (24 - month) * 30 * 86_400_000).toISOString();
      return { ...now, ...(month % 2 && { status: "fail", outcome: "swapped" }), firstSeen: at, lastConfirmed: at };
    });
    known.verdicts = [...past, now];
  }
  return history;
}

/** In canary's own layout: one line for each item of a list. */
function write(cwd, name, stored) {
  const fields = Object.entries(stored).map(([key, value]) => {
    const items = Array.isArray(value) && value.map((item) => `    ${JSON.stringify(item)}`);
    return `  "${key}": ${items?.length ? `[\n${items.join(",\n")}\n  ]` : JSON.stringify(value)}`;
  });
  writeFileSync(join(cwd, name), `{\n${fields.join(",\n")}\n}\n`);
}

async function report(count, age = (history) => history) {
  const cwd = folder();
  write(cwd, "history.json", age(await grown("history.json", count)));
  write(cwd, "latest.json", await grown("latest.json", count));
  return measure([canary, "report", "--out", "."], cwd);
}

export async function reportMemory() {
  const { megabytes, wall } = await report(2000);
  const detail = `in ${number(wall / 1000, 1)} s`;
  printTarget("Memory for `report` on 2,000 targets", { value: megabytes, atMost: 300, unit: " MB", detail });
}

export async function reports() {
  for (const count of [4, 200])
    printCommand("`report`", `${count} targets, two years of history`, await typical(() => report(count, ageTwoYears)));
}

export async function diff() {
  for (const count of [4, 500]) {
    const cwd = folder();
    write(cwd, "old.json", await grown("latest.json", count));
    write(cwd, "new.json", await grown("latest.json", count, 1));
    const run = await typical(() => measure([canary, "diff", "old.json", "new.json"], cwd));
    printCommand("`diff`", `${count} targets, of which half changed`, run);
  }
}
