// Prints docs/probes.md from the probes themselves. Run it as `npm run docs`.
import { builtInProbes, commonOutcomes } from "../dist/index.js";

const code = (text) => `\`${text}\``;

function outcomeTable(outcomes) {
  const rows = Object.entries(outcomes).map(([id, { status, title }]) => `| ${code(id)} | ${status} | ${title} |`);
  return ["| Outcome | Status | Meaning |", "|---|---|---|", ...rows].join("\n");
}

function section({ id, requirement, method, impact, severity, outcomes, variants = {}, alsoStreamed }) {
  const names = [...(alsoStreamed ? ["streamed"] : []), ...Object.keys(variants)];
  const listed = names.map((name) => code(name) + (variants[name]?.optIn ? " (only when named)" : ""));
  const canFail = Object.values(outcomes).some(({ status }) => status === "fail");
  const facts = [canFail && `Severity of a fail: ${severity}.`, names.length > 0 && `Variants: ${listed.join(", ")}.`];
  return [
    `### ${id}`,
    `**${requirement}**`,
    method,
    `Why it matters: ${impact}`,
    facts.filter(Boolean).join(" "),
    outcomeTable(outcomes),
  ];
}

const groups = [...new Set(builtInProbes.map(({ group }) => group))];
const page = [
  "# Probes",
  "<!-- Generated from probes/ by `npm run docs`. -->",
  "`--probe` takes a probe, a group, or one case as `PROBE:VARIANT`; the case without a variant is `PROBE:basic`. A variant that a dialect cannot express is left out. [The method](method.md) says how verdicts are reached.",
  ...groups.flatMap((name) => [`## ${name}`, ...builtInProbes.filter(({ group }) => group === name).flatMap(section)]),
  "## Outcomes of any probe",
  outcomeTable(commonOutcomes),
];
console.log(page.filter(Boolean).join("\n\n"));
