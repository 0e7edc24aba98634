// Prints the figures as Markdown tables.

const printRow = (...cells) => console.log(`| ${cells.join(" | ")} |`);

export function printHead(columns) {
  console.log();
  printRow(...columns);
  console.log(`|${"---|".repeat(columns.length)}`);
}

export const number = (value, digits = value < 100 ? 2 : 0) =>
  value.toLocaleString("en", { maximumFractionDigits: digits });

/** `detail` says what the value was made from. */
export function printTarget(name, { value, atMost, unit = "", detail }) {
  const shown = `${number(value)}${unit}${detail ? ` (${detail})` : ""}`;
  printRow(name, shown, `At most ${number(atMost)}${unit}`, value <= atMost ? "met" : "**missed**");
}

export function printRatio(name, own, base, atMost) {
  printTarget(name, { value: own / base, atMost, unit: "x", detail: `${number(own, 0)} / ${number(base, 0)} ms` });
}

export function printCommand(command, input, { wall, cpu, megabytes }) {
  const seconds = (ms) => `${(ms / 1000).toFixed(2)} s`;
  printRow(command, input, seconds(wall), seconds(cpu), `${number(megabytes, 0)} MB`);
}

export const sizeOf = ({ length }) =>
  length < 1e6 ? `${number(length / 1e3, 0)} kB` : `${number(length / 1e6, 0)} MB`;
