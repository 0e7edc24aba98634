// The ids of accounts and projects, which providers put into errors and, on Bedrock and Vertex, into model names.

import { createHash } from "node:crypto";
import { placeholder } from "./placeholders.ts";

const inResourceName =
  /(?<=\barn(?::|%3A)aws[\w-]{0,10}(?:(?::|%3A)[\w-]{0,40}){2}(?::|%3A))\d{12}|(?<=\bprojects(?:\\{0,8}\/|%2F))[\w-]+/gi;

export const accountForms = [
  inResourceName,
  /(?<=\b(?:user|account|org|organization|project|team|workspace|tenant)[_-]?id\\{0,8}["']?\s?[:=]\s?\\{0,8}["']?)[\w.@-]{3,}/gi,
  /(?<=\b(?:openai-organization|openai-project|organization)\\{0,8}":\s?\\{0,8}")[\w-]+/gi,
  /\b(?:org|user|proj|acct)[-_](?=[a-z]*[\dA-Z])[A-Za-z\d]{12,}/g,
  /(?<=\b(?:organization|account|team|workspace) [(`'"]?)[\da-f]{8}-[\da-f-]{27}/gi,
  /(?<=\bproject_number:|\bproject #?(?=\d{6}))[\w-]+/gi,
];

/** Long enough to tell accounts apart, and too short to work one out from. */
const tagOf = (account: string) => createHash("sha256").update(account).digest("hex").slice(0, 6);
const tagged = /\[redacted-([\da-f]{6})\]/g;

/** A model's name as reports give it: whole, but for a tag in place of an account. */
export const publicModel = (model: string): string =>
  model.replace(inResourceName, (account) => `[redacted-${tagOf(account)}]`);

/** Whether a stored name is this model's. Files of version 1 have no tag. */
export function isStoredAs(model: string, stored: string): boolean {
  const name = publicModel(model);
  return stored === name || stored === name.replace(tagged, "[redacted]");
}

/** A model's name or path for a reproduction, from its real or its public form. */
export const withAccountPlaceholder = (text: string): string =>
  publicModel(text).replace(tagged, (_, tag: string) => placeholder("account", tag));
