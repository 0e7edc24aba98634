// The files and commands that let a reader see a finding for themselves.

import { shellLiteral, variablesIn } from "../config/variables.ts";
import type { OutputFile } from "../results/folder.ts";
import { type Result, schemaVersion, type Transcript } from "../results/run.ts";
import { placeholderPrefix, placeholdersIn } from "../secrets/placeholders.ts";
import type { Report } from "./model.ts";
import { reproPath } from "./paths.ts";
import { simulatedNotice } from "./wording.ts";

const quote = (word: string) => (/^[\w@%+:,./-]+$/.test(word) ? word : shellLiteral(word));

/** An awk program that puts each variable's value, escaped for JSON, in place of its placeholder. */
const fillPlaceholders = String.raw`{ while (match($0, /[$][{]${placeholderPrefix}[A-Z0-9_]+[}]/)) { value = ENVIRON[substr($0, RSTART + 2, RLENGTH - 3)]; gsub(/["\\]/, "\\\\&", value); gsub(/\n/, "\\n", value); printf "%s%s", substr($0, 1, RSTART - 1), value; $0 = substr($0, RSTART + RLENGTH) } print }`;

export function curlLine({ curl, request }: Transcript, body: string): string {
  return placeholdersIn(request).length > 0
    ? `awk '${fillPlaceholders}' ${body} | ${curl} --data-binary @-`
    : `${curl} --data-binary @${body}`;
}

/** Never through npx: a reader without our package would fetch the unrelated one named `canary`. */
export function canaryCommands({ folder, simulated }: Report, result: Result): string {
  const { model, probe } = result;
  const flags = `${simulated ? " --demo" : ""}${result.streamed ? " --stream" : ""}`;
  const probeAgain = `canary probe${flags} ${addressOf(result)} --model ${quote(model)} --probe ${quote(probe)}`;
  return result.evidence ? `canary replay ${quote(`${folder}/${reproPath(result)}`)}\n${probeAgain}` : probeAgain;
}

/** A provider that is named after its host came from --base-url, and is in no config. */
function addressOf({ provider, dialect, evidence }: Result): string {
  const { baseUrl, apiKeyEnv = [] } = (evidence?.setup[provider] ?? {}) as { baseUrl?: string; apiKeyEnv?: string[] };
  if (!baseUrl || !URL.canParse(baseUrl) || new URL(baseUrl).host !== provider) return `--provider ${quote(provider)}`;
  const keys = [apiKeyEnv].flat().map((name) => ` --api-key-env ${quote(name)}`);
  return `--base-url ${quote(baseUrl)} --dialect ${quote(dialect)}${keys.join("")}`;
}

/** The files that findings link to, by name. */
export function downloads({ evidence }: Result): { name: string; label: string; text: string }[] {
  if (!evidence) return [];
  const { trial, control } = evidence;
  return [
    { name: "request.json", label: "request", text: trial.request },
    ...(control ? [{ name: "twin.json", label: "unchanged twin", text: control.request }] : []),
    { name: "reply.txt", label: "raw reply", text: trial.reply },
  ];
}

export function reproFiles({ simulated }: Report, result: Result): OutputFile[] {
  if (!result.evidence) return [];
  const { trial, control } = result.evidence;
  const folder = reproPath(result);
  const sent = control ? [trial, control] : [trial];
  const read = sent.flatMap(({ curl, request }) => variablesIn(curl + placeholdersIn(request).join()));
  const script = [
    "#!/bin/sh",
    ...(simulated ? [`# ${simulatedNotice}`] : []),
    ...(read.length > 0 ? [`# Reads these variables: ${[...new Set(read)].join(" ")}`] : []),
    'cd "$(dirname "$0")" || exit',
    "# The request that shows the fault.",
    curlLine(trial, "request.json"),
    ...(control ? ["echo", "# Its unchanged twin.", curlLine(control, "twin.json")] : []),
  ];
  return [
    ...downloads(result).map(({ name, text }) => ({
      paths: [`${folder}/${name}`, `site/${folder}/${name}`],
      content: () => text,
    })),
    { paths: [`${folder}/curl.sh`], content: () => `${script.join("\n")}\n` },
    {
      paths: [`${folder}/repro.json`],
      content: () => `${JSON.stringify({ schemaVersion, simulated, result }, null, 2)}\n`,
    },
  ];
}
