// The files and commands that let a reader see a finding for themselves.

import { asListItem } from "../engine/plan.ts";
import type { OutputFile } from "../results/folder.ts";
import { type Evidence, isOfClient, type Result, schemaVersion, type Transcript } from "../schema/run.ts";
import { isPlaceholderName, placeholderPrefix, placeholdersIn } from "../secrets/placeholders.ts";
import { shellLiteral, variablesIn } from "../variables.ts";
import { upstreamMessages } from "./evidence.ts";
import type { Report } from "./model.ts";
import { publicAddress, reproPath } from "./paths.ts";
import { notices } from "./wording.ts";

const quote = (word: string) => (/^[\w@%+:,./-]+$/.test(word) ? word : shellLiteral(word));

/** An awk program that puts each variable's value, escaped for JSON, in place of its placeholder. */
const fillPlaceholders = String.raw`{ while (match($0, /[$][{]${placeholderPrefix}[A-Z0-9_]+[}]/)) { value = ENVIRON[substr($0, RSTART + 2, RLENGTH - 3)]; gsub(/["\\]/, "\\\\&", value); gsub(/\n/, "\\n", value); printf "%s%s", substr($0, 1, RSTART - 1), value; $0 = substr($0, RSTART + RLENGTH) } print }`;

export function curlLine({ curl, request }: Transcript, body: string): string {
  return placeholdersIn(request).length > 0
    ? `awk '${fillPlaceholders}' ${body} | ${curl} --data-binary @-`
    : `${curl} --data-binary @${body}`;
}

/** Where a reader has a finding: in the output folder, beside the config, or on the published site alone. */
export type FindingSource = "folder" | "site";

/** Never through npx: a reader without our package would fetch the unrelated one named `canary`. */
export function commandsFor(report: Report, result: Result, place: FindingSource): string {
  if (isOfClient(result))
    return `canary client --as ${quote(result.model)} --name ${quote(result.provider)} -- COMMAND...`;
  const commands = place === "folder" ? folderCommands(report, result) : siteCommands(report, result);
  return commands.filter(Boolean).join("\n");
}

function folderCommands({ folder, simulated }: Report, result: Result) {
  const { model, host, probe, evidence } = result;
  const flags = `${simulated ? " --demo" : ""}${result.streamed ? " --stream" : ""}${upstreamFlag(result)}`;
  return [
    evidence && `canary replay ${quote(`${folder}/${reproPath(result)}`)}${upstreamFlag(result)}`,
    `canary probe${flags} ${addressOf(result)} --model ${quote(asListItem(model))}${host ? ` --hosts ${quote(host)}` : ""} --probe ${quote(probe)}`,
  ];
}

function siteCommands(report: Report, result: Result) {
  const { provider, evidence } = result;
  if (!evidence) return [];
  const address = publicAddress(report, reproPath(result));
  const names = downloads(result).map(({ name }) => name);
  const consent = needsConfig(result) ? " --config providers.yaml" : keyFlags(evidence.setup[provider]);
  return [
    address
      ? `curl -fsS --remote-name-all ${quote(`${address}/{${names.join()}}`)}`
      : "# Download the files above, and run this beside them.",
    variablesComment(evidence),
    `canary replay repro.json${consent}${upstreamFlag(result)}`,
    // The demo's servers last only as long as a run.
    !report.simulated && `# Or the request alone, without canary:\n${curlLine(evidence.trial, "request.json")}`,
  ];
}

const upstreamFlag = ({ evidence }: Result): string =>
  evidence?.simulateUpstream ? ` --simulate-upstream ${quote(evidence.simulateUpstream)}` : "";

const keyFlags = (entry: unknown): string =>
  [(entry as { apiKeyEnv?: string[] } | undefined)?.apiKeyEnv ?? []]
    .flat()
    .map((name) => ` --api-key-env ${quote(name)}`)
    .join("");

/** `canary replay` lets a finding read no variable but the target's own key, unless a config names it. */
function needsConfig({ provider, evidence }: Result): boolean {
  return Object.entries(evidence?.setup ?? {}).some(([name, entry]) => {
    const text = JSON.stringify(entry);
    const readsOthers = variablesIn(text).some((variable) => !isPlaceholderName(variable));
    return readsOthers || text.includes('"auth":"sigv4"') || (name !== provider && keyFlags(entry) !== "");
  });
}

export function variablesComment({ trial, control }: Evidence): string {
  const sent = control ? [trial, control] : [trial];
  const read = sent.flatMap(({ curl, request }) => variablesIn(curl + placeholdersIn(request).join()));
  return read.length > 0 ? `# Reads these variables: ${[...new Set(read)].join(" ")}` : "";
}

/** The options that choose the target's provider. */
function addressOf({ provider, dialect, evidence }: Result): string {
  const entry = evidence?.setup[provider] as { baseUrl?: string } | undefined;
  const baseUrl = entry?.baseUrl;
  const name = `--provider ${quote(provider)}`;
  const isNamedAfterHost = baseUrl && URL.canParse(baseUrl) && new URL(baseUrl).host === provider;
  if (!baseUrl || !(evidence?.fromUrl || isNamedAfterHost)) return name;
  const address = `--base-url ${quote(baseUrl)} --dialect ${quote(dialect)}${keyFlags(entry)}`;
  return isNamedAfterHost ? address : `${name} ${address}`;
}

interface Download {
  name: string;
  content(report: Report): string;
}

/** The files that findings link to. */
export function downloads(result: Result): Download[] {
  const { evidence } = result;
  if (!evidence) return [];
  const { trial, control, setup, earlierReply } = evidence;
  const stored = ({ simulated, simulatedPeer }: Report) =>
    indented({ schemaVersion, simulated, simulatedPeer, result });
  if (earlierReply !== undefined) {
    return [
      { name: "earlier-reply.txt", content: () => earlierReply },
      { name: "request.json", content: () => trial.request },
      { name: "reply.txt", content: () => trial.reply },
    ];
  }
  const files: (Download | false | undefined)[] = [
    { name: "request.json", content: () => trial.request },
    control && { name: "twin.json", content: () => control.request },
    ...upstreamMessages(trial).map(({ name, whole }) => ({ name, content: () => whole })),
    { name: "reply.txt", content: () => trial.reply },
    { name: "curl.sh", content: (report) => curlScript(report, evidence) },
    { name: "repro.json", content: stored },
    // JSON is YAML too.
    needsConfig(result) && { name: "providers.yaml", content: () => indented({ providers: setup }) },
  ];
  return files.filter((file) => typeof file === "object");
}

const indented = (value: object) => `${JSON.stringify(value, null, 2)}\n`;

function curlScript({ simulated, simulatedPeer }: Report, evidence: Evidence): string {
  const { trial, control } = evidence;
  const lines = [
    "#!/bin/sh",
    ...notices({ simulated, simulatedPeer }).map(({ label, text }) => `# ${label} ${text}`),
    variablesComment(evidence),
    'cd "$(dirname "$0")" || exit',
    "# The request that shows the fault.",
    curlLine(trial, "request.json"),
    ...(control
      ? ["echo", "# The control: the same request without the change under test.", curlLine(control, "twin.json")]
      : []),
  ];
  return `${lines.filter(Boolean).join("\n")}\n`;
}

/** The site carries its own copy, so that it can be published alone. */
export function reproFiles(report: Report, result: Result): OutputFile[] {
  return downloads(result).map(({ name, content }) => {
    const path = `${reproPath(result)}/${name}`;
    return { paths: [path, `site/${path}`], content: () => content(report) };
  });
}
