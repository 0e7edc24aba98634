import chalk from "chalk";
import type { ToolRound } from "../diagnose/template/conversation.ts";
import { readTemplate } from "../diagnose/template/file.ts";
import { judgeTemplate } from "../diagnose/template/isolate.ts";
import type { Judgement, TemplateVerdict } from "../diagnose/template/judgement.ts";
import { oneLine } from "../text.ts";
import { UsageError } from "../usage-error.ts";

interface Options {
  json?: boolean;
  name?: string;
  model?: string;
  apiKeyEnv?: string;
  timeout: string;
}

interface TemplateReport extends Judgement {
  source: string;
  /** Which of a file's named templates, or of a server's models, was judged. */
  template?: string | undefined;
  model?: string | undefined;
  advice?: string | undefined;
  note?: string;
}

const WORDING: Record<TemplateVerdict, { title: string; advice?: string }> = {
  "keeps-pairing": { title: "keeps the pairing" },
  positional: {
    title: "positional",
    advice: "Sort results into call order before the template is applied, in the server or in the client.",
  },
  "drops-calls": {
    title: "drops calls",
    advice: "Use a template that writes every call. If it writes only the first, allow one call a turn.",
  },
  "drops-results": { title: "drops results", advice: "Use a template that writes every message with the role tool." },
  "refuses-parallel": {
    title: "refuses parallel calls",
    advice: "Allow one call a turn (parallel_tool_calls: false), or replay each call in a turn of its own.",
  },
  "refuses-reordered": { title: "refuses reordered results", advice: "Send results in call order." },
  "cannot-render": { title: "cannot be rendered, so there is no verdict" },
};

const FILE_NOTES: Partial<Record<TemplateVerdict, string>> = {
  "cannot-render": "A server's own engine may manage it: give canary template the URL of llama.cpp or Ollama.",
};
const FILE_NOTE =
  "This is the template alone. A server may still sort results first, or rewrite the messages: " +
  "give its URL, or run canary probe, to see what it does.";

export async function run(source: string, options: Options): Promise<number> {
  const found = await (/^https?:\/\//i.test(source) ? askServer : readFile)(source, options);
  const report = { ...found, advice: WORDING[found.verdict].advice };
  console.log(options.json ? JSON.stringify({ schemaVersion: 1, ...report }, null, 2) : describe(report));
  return exitCode(report.verdict);
}

const exitCode = (verdict: TemplateVerdict) => (verdict === "keeps-pairing" ? 0 : verdict === "cannot-render" ? 2 : 1);

async function readFile(source: string, { name, model }: Options): Promise<TemplateReport> {
  if (model) throw new UsageError("--model is for a server. To choose among a file's templates, use --name.");
  const template = await readTemplate(source, name);
  const judgement = judgeTemplate(template);
  return { source, template: template.name, ...judgement, note: FILE_NOTES[judgement.verdict] ?? FILE_NOTE };
}

async function askServer(address: string, { name, model, apiKeyEnv, ...options }: Options): Promise<TemplateReport> {
  if (name) throw new UsageError("--name is for a file. To choose among a server's models, use --model.");
  const timeout = Number(options.timeout);
  if (!(timeout > 0 && timeout <= 3600)) throw new UsageError("--timeout takes a number of seconds, up to 3600.");
  const apiKey = apiKeyEnv && process.env[apiKeyEnv]?.trim();
  if (apiKeyEnv && !apiKey) throw new UsageError("The variable that --api-key-env names is not set.");
  const { judgeServer, serverRoot } = await import("../diagnose/template/server.ts");
  const source = serverRoot(address);
  return { source, ...(await judgeServer(source, { model, apiKey, timeout, env: process.env })) };
}

function describe({ source, template, model, verdict, summary, evidence, advice, note }: TemplateReport): string {
  const which = template ?? model;
  const colour = [chalk.green, chalk.red, chalk.yellow] as const;
  const title = colour[exitCode(verdict)].bold(WORDING[verdict].title);
  const paragraphs = [
    `${oneLine(which ? `${source} (${which})` : source)}: ${title}\n${oneLine(summary)}`,
    ...(evidence?.sent.map(describeExchange) ?? []),
    evidence && `${evidence.sent.length > 1 ? "Both give" : "That gives"}:\n${quote(evidence.prompt)}`,
    advice,
    note && chalk.dim(note),
  ];
  return paragraphs.filter(Boolean).join("\n\n");
}

function describeExchange({ calls, results }: ToolRound): string {
  const meaning = calls.map(({ id, city }) => `${city}=${results.find((result) => result.id === id)?.code}`);
  return [
    `Sent, meaning ${meaning.join(", ")}:`,
    `  calls    ${calls.map(({ id, city }) => `${id} ${city}`).join(", ")}`,
    `  results  ${results.map(({ id, code }) => `${id} ${code}`).join(", ")}`,
  ].join("\n");
}

function quote(prompt: string): string {
  const lines = prompt.trimEnd().split("\n");
  return lines.map((line) => `  ${chalk.dim("│")} ${/^ */.exec(line)?.[0]}${oneLine(line)}`).join("\n");
}
