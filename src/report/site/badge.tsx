import type { Row } from "../model.ts";
import { standing } from "../wording.ts";
import { markup } from "../xml.ts";

const colours = { fail: "#b42318", warn: "#8a5a00", pass: "#1a7442", none: "#62625c" };

export function badge(rows: Row[], simulated: boolean): string {
  const label = simulated ? "tool calls (simulated)" : "tool calls";
  const { status, words } = standing(rows);
  const width = (text: string) => Math.round(text.length * 5.8) + 14;
  const [left, right] = [width(label), width(words)];
  // textLength keeps the words inside their box in whichever font the viewer has.
  const text = (value: string, x: number) => (
    <text x={x + 7} y="14" textLength={width(value) - 14} lengthAdjust="spacingAndGlyphs">
      {value}
    </text>
  );
  return markup(
    <svg xmlns="http://www.w3.org/2000/svg" width={left + right} height="20" role="img">
      <title>{`${label}: ${words}`}</title>
      <rect width={left + right} height="20" rx="3" fill={colours[status]} />
      <path d={`M${left} 0H3a3 3 0 0 0-3 3v14a3 3 0 0 0 3 3H${left}z`} fill="#33332f" />
      <g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
        {text(label, 0)}
        {text(words, left)}
      </g>
    </svg>,
  );
}
