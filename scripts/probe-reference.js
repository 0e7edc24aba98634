// Prints docs/probes.md from the probes themselves. Run it as `npm run docs`.
import { builtInProbes, commonOutcomes, defects } from "../dist/index.js";

const code = (text) => `\`${text}\``;

function outcomeTable(outcomes) {
  const rows = Object.entries(outcomes).map(([id, { status, title }]) => `| ${code(id)} | ${status} | ${title} |`);
  return ["| Outcome | Status | Meaning |", "|---|---|---|", ...rows].join("\n");
}

function probeOutcomes(outcomes) {
  const shown = (status, defect) =>
    defect ? code(defect) + (status === "fail" ? `, ${defects[defect].severity}` : "") : "";
  const rows = Object.entries(outcomes).map(
    ([id, { status, title, defect }]) => `| ${code(id)} | ${status} | ${title} | ${shown(status, defect)} |`,
  );
  return ["| Outcome | Status | Meaning | Defect |", "|---|---|---|---|", ...rows].join("\n");
}

function section({ id, requirement, method, impact, outcomes, variants = {}, alsoStreamed }) {
  const names = [...(alsoStreamed ? ["streamed"] : []), ...Object.keys(variants)];
  const listed = names.map((name) => code(name) + (variants[name]?.optIn ? " (only when named)" : ""));
  return [
    `### ${id}`,
    `**${requirement}**`,
    method,
    `Why it matters: ${impact}`,
    names.length > 0 && `Variants: ${listed.join(", ")}.`,
    probeOutcomes(outcomes),
  ];
}

const groups = [...new Set(builtInProbes.map(({ group }) => group))];
const page = [
  "# Probes",
  "<!-- Generated from probes/ by `npm run docs`. -->",
  "`--probe` takes a probe, a group, or one case as `PROBE:VARIANT`; the case without a variant is `PROBE:basic`. A variant that a dialect cannot express is left out. [The method](method.md) says how verdicts are reached. A `fail` or `warn` is reported under its defect, in `findings/<defect>.md`.",
  ...groups.flatMap((name) => [`## ${name}`, ...builtInProbes.filter(({ group }) => group === name).flatMap(section)]),
  "## Outcomes of any probe",
  outcomeTable(commonOutcomes),
];
console.log(page.filter(Boolean).join("\n\n"));
