import { stripVTControlCharacters } from "node:util";

/** Undoes what terminals, log collectors and shells put between the characters of a request. */
export const tidy = (text: string): string =>
  withoutShellQuoting(withoutLinePrefixes(stripVTControlCharacters(text).replace(/\r\n?/g, "\n")));

/** A member of a request that was printed over many lines, with whatever stands before it on its line. */
const prefixedMember =
  /^([^\s"'{][^\n"'{]{0,200}?)?[ \t{[]*["']?\b(?:messages|contents|input|role)["']?(?:: |=[["'])/gm;
const maxPrefixes = 5;

/** A prefix, such as `web-1 | 12:00:01`, is whatever begins both that line and the next, but for its numbers. */
function withoutLinePrefixes(text: string): string {
  const prefixes = new Set<string>();
  for (const { 1: prefix, index } of text.matchAll(prefixedMember)) {
    if (!prefix || prefixes.size === maxPrefixes) continue;
    const pattern = prefix.replace(/[^\w ]/g, "\\$&").replace(/\d+/g, "\\d+");
    const nextLine = text.indexOf("\n", index) + 1;
    if (prefixes.has(pattern) || nextLine === 0) continue;
    if (new RegExp(`^${pattern}`).test(text.slice(nextLine, nextLine + 400))) prefixes.add(pattern);
  }
  const longestFirst = [...prefixes].sort((a, b) => b.length - a.length);
  return prefixes.size > 0 ? text.replace(new RegExp(`^(?:${longestFirst.join("|")})`, "gm"), "") : text;
}

function withoutShellQuoting(text: string): string {
  if (!/\bcurl\b|Invoke-(RestMethod|WebRequest)/i.test(text)) return text;
  // cmd.exe puts ^ before any special character, and before a line break.
  if (/ (-d|--data\S*) \^?"\^?\{\^/.test(text)) return text.replace(/\^\n\n?|\^(.)/g, "$1");
  if (/"\{\s*`"/.test(text)) return text.replace(/`(["$`])/g, "$1");
  // Both Windows shells also take a doubled quote for one.
  if (/"\{\s*""\w/.test(text)) return text.replaceAll('""', '"');
  return text.replace(/'\\''|'"'"'/g, "'");
}
