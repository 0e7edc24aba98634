// Where each report lives, relative to the output folder or the site, which share one layout.

import { createHash } from "node:crypto";
import { caseKey, targetKey } from "../results/history.ts";
import type { Result, Run, TargetId } from "../schema/run.ts";

export const digest = (text: string, length = 10): string =>
  createHash("sha256").update(text).digest("hex").slice(0, length);

function hashed(name: string, identity: string): string {
  const words = name.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  return `${words.join("-").slice(0, 64)}_${digest(identity)}`;
}

/** A name that is safe in any file system, URL and shell, and distinct even from one that differs only in case. */
export function slug(name: string): string {
  const plain = /^[a-z0-9][a-z0-9-]{0,63}$/.test(name) && !/^(con|prn|aux|nul|com\d|lpt\d)$/.test(name);
  return plain ? name : hashed(name, name);
}

export const findingPath = (defect: string, extension: "md" | "json" | "html"): string =>
  `findings/${slug(defect)}.${extension}`;

export const providerPath = (provider: string): string => `providers/${slug(provider)}.html`;

export const badgePath = (provider: string): string => `badges/${slug(provider)}.svg`;

export const targetSlug = (target: TargetId): string =>
  hashed(`${target.model} ${target.host ?? ""}`, targetKey(target));

/** Where a file of the site is published, if the config says. */
export function publicAddress({ siteUrl }: Pick<Run, "siteUrl">, path: string): string | undefined {
  return siteUrl && `${siteUrl.replace(/\/(index\.html)?$/, "")}/${path}`;
}

export function caseSlug(result: Result): string {
  const { provider, host = "", model, variant = "" } = result;
  return hashed(`${provider} ${host} ${model} ${variant}`, caseKey(result));
}

export const reproPath = (result: Result): string => `repro/${slug(result.defect ?? result.probe)}/${caseSlug(result)}`;

export const issueName = "issue.md";

export const issuePath = (result: Result): string => `${reproPath(result)}/${issueName}`;
