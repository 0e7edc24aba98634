import { plural } from "../../text.ts";
import { earliest, latest } from "../cases.ts";
import { findingsOf } from "../findings.ts";
import type { Report, Row } from "../model.ts";
import { day, labelled } from "../wording.ts";
import { markup } from "../xml.ts";

const colours = { fail: "#b42318", warn: "#8a5a00", pass: "#1a7442", none: "#62625c" };

/** A provider's defects in a few words. They always have a date, since a badge outlives the job that made it. */
export function badgeText(report: Report, rows: Row[]): { colour: keyof typeof colours; words: string } {
  const findings = findingsOf(
    rows.flatMap((row) => row.cases),
    report,
  );
  const fails = findings.filter(({ status }) => status === "fail");
  if (fails[0]) {
    const { severity, old } = fails[0];
    const when = day(latest(fails.map(({ lastConfirmed }) => lastConfirmed)));
    const count = `${plural(findings.length, "defect")}, worst ${severity}`;
    return { colour: "fail", words: `${count}, ${old ? "last seen " : ""}${when}` };
  }

  const dates = rows.flatMap(({ coverage }) => coverage.newest ?? []);
  const count = (state: string) => rows.filter(({ coverage }) => coverage.state === state).length;
  if (dates.length === 0) return { colour: "none", words: "not measured" };
  if (count("measured") + count("partial") === 0)
    return { colour: "none", words: `not measured since ${day(latest(dates))}` };
  if (count("measured") < rows.length) return { colour: "none", words: `partly measured, ${day(latest(dates))}` };
  const when = day(earliest(dates));
  return findings.length > 0
    ? { colour: "warn", words: `${plural(findings.length, "warning")}, ${when}` }
    : { colour: "pass", words: `no defects, ${when}` };
}

export function badge(report: Report, rows: Row[]): string {
  const label = labelled("tool calls", report);
  const { colour, words } = badgeText(report, rows);
  const width = (text: string) => Math.round(text.length * 5.9) + 14;
  const [left, right] = [width(label), width(words)];
  // textLength keeps the words inside their box in whichever font the viewer has.
  const text = (value: string, x: number) => (
    <text x={x + 7} y="14" textLength={width(value) - 14} lengthAdjust="spacingAndGlyphs">
      {value}
    </text>
  );
  return markup(
    <svg
      xmlns="http://www.w3.org/2000/svg"
      width={left + right}
      height="20"
      viewBox={`0 0 ${left + right} 20`}
      role="img"
    >
      <title>{`${label}: ${words}`}</title>
      <rect width={left + right} height="20" rx="3" fill={colours[colour]} />
      <path d={`M${left} 0H3a3 3 0 0 0-3 3v14a3 3 0 0 0 3 3H${left}z`} fill="#33332f" />
      <g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
        {text(label, 0)}
        {text(words, left)}
      </g>
    </svg>,
  );
}
