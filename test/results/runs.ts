// Hand-made runs, for tests that need to choose every verdict and date.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { defectTexts } from "../../src/results/defects.ts";

export const probeText = (id, group = "pairing") => ({
  id,
  group,
  requirement: "Each tool result is paired with its call by id, whatever the order.",
  method: "The results of two `get_code` calls go back reversed. The control sends them in call order.",
  impact: "A client that appends results as they finish gets wrong data with a 200.",
  severity: "critical",
  outcomes: {
    "pairs-by-id": { status: "pass", title: "Tool results are paired by id" },
    swapped: { status: "fail", title: "Tool results are paired by position" },
    "positional-by-design": { status: "warn", title: "Calls carry no ids" },
  },
});

const outcomes = {
  pass: "pairs-by-id",
  fail: "swapped",
  warn: "positional-by-design",
  inconclusive: "control-failed",
  untestable: "no-parallel-calls",
  error: "unreachable",
  skipped: "not-run",
};

export const transcript = (answer) => ({
  outline: [
    { role: "user", text: "Get the codes for Paris and Tokyo." },
    { role: "assistant", text: "get_code(Paris), get_code(Tokyo)" },
    { role: "tool", text: "TOK222" },
    { role: "tool", text: "PAR111" },
  ],
  request: '{"messages":[]}',
  curl: 'curl https://llm.example.com/v1/chat/completions -H "authorization: Bearer $KEY"',
  status: 200,
  answer,
  reply: JSON.stringify({ content: answer }),
});

export function result(provider, status, more = {}) {
  const problem = status === "fail" || status === "warn";
  const evidence = {
    trial: transcript("Paris=TOK222, Tokyo=PAR111"),
    control: transcript("Paris=PAR111, Tokyo=TOK222"),
    pairs: [
      { key: "Paris", sent: "PAR111", answered: "TOK222", position: 1 },
      { key: "Tokyo", sent: "TOK222", answered: "PAR111", position: 0 },
    ],
    setup: { [provider]: { baseUrl: "https://llm.example.com/v1" } },
  };
  return {
    provider,
    model: "m",
    dialect: "openai-chat",
    probe: "tool-order",
    status,
    outcome: outcomes[status],
    intermittent: false,
    summary: `The check ended as ${status}.`,
    remedies: problem ? [{ id: "sort-results", worked: true, advice: "Send results in call order." }] : [],
    ...(problem && { defect: more.probe ?? "tool-order", evidence, cause: "The server or the model ignores the ids." }),
    ...more,
  };
}

export const onDay = (day) => new Date(Date.UTC(2026, 2, day, 6)).toISOString();

export const hoursAgo = (hours) => new Date(Date.now() - hours * 3_600_000).toISOString();

export function runOf(day, results, more = {}) {
  const targets = new Map(results.map(({ provider, model }) => [`${provider}\0${model}`, { provider, model }]));
  const probes = [...new Set(results.map(({ probe }) => probe))].map((id) => probeText(id));
  return {
    schemaVersion: 2,
    startedAt: onDay(day),
    simulated: false,
    usage: { requests: results.length, inputTokens: 0, outputTokens: 0 },
    targets: [...targets.values()],
    fromConfig: true,
    probes,
    defects: defectTexts(results, probes),
    results,
    ...more,
  };
}

/** A run in which `text` stands wherever a user or a provider can put words. */
export function runSaying(text) {
  const said = { ...transcript(text), outline: [{ role: "assistant", text }] };
  const evidence = {
    trial: said,
    control: said,
    pairs: [{ key: text, sent: text, answered: text, position: 0 }],
    setup: {},
  };
  const words = { model: text, variant: text, summary: text, cause: text, deviations: [text], adaptations: [text] };
  const results = [result(text, "fail", { ...words, evidence }), result(`${text}2`, "error", words)];
  return runOf(1, [...results, result(`${text}3`, "skipped", words)], { note: text });
}

export const read = (folder, path) => readFileSync(join(folder, path), "utf8");
export const readJson = (folder, path) => JSON.parse(read(folder, path));

/** Every file under a folder, by path. */
export function contents(folder) {
  const paths = readdirSync(folder, { recursive: true }).filter((path) => statSync(join(folder, path)).isFile());
  return Object.fromEntries(paths.sort().map((path) => [path, read(folder, path)]));
}
