import chalk from "chalk";
import { targetKey } from "../results/history.ts";
import type { Result, Run } from "../results/run.ts";
import { clip, oneLine, plural } from "../text.ts";
import { gravity } from "./model.ts";
import { groupsOf, matrix, painted, targetName, width } from "./terminal-matrix.ts";

export function terminalReport(run: Run): string {
  const { results, usage } = run;
  const problems = (["fail", "warn", "error"] as const).flatMap((wanted) => {
    const some = results.filter(({ status }) => status === wanted);
    // An error that stops a target is one problem, however many probes it stopped.
    return groupsOf(some, (each) => targetKey(each) + each.outcome + (wanted === "error" ? "" : each.probe)).map(
      problem,
    );
  });
  const keyless = groupsOf(
    results.filter(({ outcome }) => outcome === "no-key"),
    ({ provider, summary }) => provider + summary,
  );
  const notRun = results.filter(({ outcome }) => outcome === "not-run");
  const adapted = groupsOf(
    results.filter(({ adaptations }) => adaptations),
    targetKey,
  ).map((some) => some.at(-1) ?? some[0]);
  const notes = [
    ...keyless.map(([first]) => `Skipped ${first.provider}: ${first.summary}`),
    ...adapted.map((result) => `Adapted to ${targetName(result)}: ${result.adaptations?.join(", ")}.`),
    ...(notRun[0] ? [`${plural(notRun.length, "case")} left out. ${notRun[0].summary}`] : []),
    ...(run.interrupted ? ["Interrupted. These are the verdicts reached so far."] : []),
    `${statusCounts(results) || "No verdicts"}.`,
    `${plural(usage.requests, "request")}, ${usage.inputTokens} input and ${usage.outputTokens} output tokens.`,
  ];
  const banner = run.simulated
    ? chalk.inverse("SIMULATED: these providers are invented, and ran on this machine.")
    : "";
  return [banner, matrix(run), ...problems, notes.map((note) => wrap(note, "")).join("\n"), banner]
    .filter(Boolean)
    .join("\n\n");
}

export function statusCounts(results: Result[]): string {
  const counts = gravity.map((status) => [results.filter((result) => result.status === status).length, status]);
  return counts.flatMap(([count, status]) => (count ? [`${count} ${status}`] : [])).join(", ");
}

function problem(alike: [Result, ...Result[]]): string {
  const [first] = alike;
  const { status, probe, outcome, remedies, cause } = first;
  const variants = status === "error" ? [] : alike.map(({ variant }) => variant ?? "basic");
  const what = status === "error" && alike.length > 1 ? plural(alike.length, "case") : probe;
  const flags = [first.intermittent && "intermittent", first.expected && "expected"].filter(Boolean);
  const heading = `${targetName(first)}: ${what} ${outcome}${flags.length > 0 ? ` (${flags.join(", ")})` : ""}`;
  const worked = remedies.filter((remedy) => remedy.worked).map(({ advice }) => advice);
  const lines = [
    status === "error" ? first.summary : clip(first.summary, 300),
    variants.join() !== "basic" && variants.length > 0 && `Seen in: ${variants.join(", ")}.`,
    cause && `Cause: ${cause}`,
    worked.length > 0 ? `Remedy: ${worked.join(" Or: ")}` : remedies.length > 0 && "No remedy that was tried worked.",
  ];
  const title = wrap(`${status.toUpperCase()} ${heading}`, "").replace(/^\w+/, (word) => painted(status, word));
  return [title, ...lines.flatMap((line) => (line ? wrap(line, "  ") : []))].join("\n");
}

/** Each line is made harmless after wrapping, since wrapping may bring a CI command to the start of one. */
export function wrap(text: string, indent: string): string {
  const room = width - indent.length - 1;
  const lines = clip(oneLine(text), 2000).match(new RegExp(`\\S.{0,${room - 1}}(?=\\s|$)|\\S{1,${room}}`, "gu")) ?? [];
  return lines.map((line) => indent + oneLine(line)).join("\n");
}
