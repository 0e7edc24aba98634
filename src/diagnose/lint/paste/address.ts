import { unescape as unescapePercents } from "node:querystring";
import { type PresetName, presetNames, presets } from "../../../config/presets.ts";
import { type DialectId, dialectAt } from "../../../dialects/index.ts";

/** What the address of a request tells. */
export interface Address {
  dialect: DialectId;
  model?: string;
  vendor?: PresetName;
}

export function readAddress(url: string): Address | undefined {
  const path = url.replace(/[?#].*/s, "").replace(/\/+$/, "");
  const dialect = dialectAt(path);
  if (!dialect) return undefined;
  const model = /\/models?\/(.+)(?::\w+|\/[\w-]+)$/.exec(dialect.pathPattern.exec(path)?.[0] ?? "")?.[1];
  const host = hostOf(path);
  const isAtHost = (name: PresetName) => Object.values(presets[name].baseUrls).some((base) => hostOf(base) === host);
  const vendor = host && (host.endsWith(".openai.azure.com") ? "azure" : presetNames.find(isAtHost));
  return { dialect: dialect.id, model: model && unescapePercents(model), vendor: vendor || undefined };
}

const hostOf = (url: string) => /^https?:\/\/([^/]+)/i.exec(url)?.[1]?.toLowerCase();

/** The addresses of endpoints in a text, in order. An HTTP dump names its host on a line of its own. */
export function addressesIn(text: string): Address[] {
  const host = /^(?:> )?(?:host|:authority): *(\S+)/im.exec(text)?.[1];
  const urls = text.match(/(?:https?:\/|(?<=[\s"']))\/[^\s"'\\]{4,2000}/g) ?? [];
  return urls.flatMap((url) => readAddress(host && url[0] === "/" ? `https://${host}${url}` : url) ?? []);
}
