import { BlockList, isIP } from "node:net";
import { type DialectId, dialectAt } from "../dialects/index.ts";
import { publicUrl } from "../secrets/public-entry.ts";
import { isLoopback } from "../url.ts";
import { bareVariableIn, expand, splitOutsideVariables } from "../variables.ts";
import { Mistake } from "./mistake.ts";

/** Takes a base URL as people type it, and the dialect from an endpoint path that was pasted on. */
export function readBaseUrl(typed: string): { baseUrl: string; dialect?: DialectId } {
  const refuse = (cause: string) => new Mistake(["baseUrl"], cause);
  const [address = "", query = ""] = splitOutsideVariables(splitOutsideVariables(typed, "#")[0] ?? "", "?");
  if (!address.startsWith("${")) {
    if (!/^https?:\/\//i.test(address)) throw refuse(`must start with http:// or https://.${schemeHint(address)}`);
    const sample = expand(address, () => "1");
    if (!address.includes("${") && !URL.canParse(sample)) throw refuse("is not a valid URL.");
    if (/^[^/]*\/\/[^/]*@/.test(sample)) throw refuse("must not hold a user or password. Use apiKeyEnv or headers.");
  }
  const parameters = query.split("&").filter((parameter) => parameter && parameter !== "alt=sse");
  if (parameters.some((parameter) => /^[\w-]*(key|token|secret|code|sig)=(?!\$\{)/i.test(parameter))) {
    throw refuse("must not hold a key. Put it in a variable and name that in apiKeyEnv.");
  }

  const path = address.replace(/\/+$/, "");
  const { id: dialect, pathPattern: pasted } = dialectAt(path) ?? {};
  const base = path.replace(pasted ?? /(?<=\/v1\w*)\/models$/, "");
  return { baseUrl: parameters.length > 0 ? `${base}?${parameters.join("&")}` : base, dialect };
}

function schemeHint(address: string): string {
  const variable = bareVariableIn(address);
  if (variable) return ` To read the variable, write \${${variable}}, in quotes.`;
  const url = withScheme(address);
  return url === address ? "" : ` Did you mean ${publicUrl("endpoint", url)}?`;
}

/** Whether `url` is at the preset's scheme, host and port. A variable in the preset's host stands for one label. */
export function sameHost(presetUrl: string, url: string): boolean {
  const origin = (address: string) => /^(https?:\/\/)?[^/?]+/i.exec(address)?.[0] ?? "";
  if (origin(presetUrl) === origin(url)) return true;
  const pattern = expand(origin(presetUrl).replaceAll(".", "\\."), () => "[a-z0-9-]+");
  return new RegExp(`^${pattern}$`, "i").test(origin(url));
}

const privateRanges = ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7"];

function isPrivate(hostname: string): boolean {
  const address = hostname.replace(/^\[|\]$/g, "");
  const familyOf = (each: string) => (isIP(each) === 6 ? "ipv6" : "ipv4");
  const ranges = new BlockList();
  for (const [start = "", bits] of privateRanges.map((range) => range.split("/")))
    ranges.addSubnet(start, Number(bits), familyOf(start));
  return isIP(address) > 0 && ranges.check(address, familyOf(address));
}

/** An address with no scheme gets http on this machine or a private network, and https anywhere else. Other text stays. */
export function withScheme(typed: string): string {
  const isAddress = /^(localhost|\[[\da-f:.]+\]|[\w-]+(\.[\w-]+)+|[\w-]+(?=:\d))(:\d+)?([/?#]|$)/i.test(typed);
  if (!isAddress || !URL.canParse(`http://${typed}`)) return typed;
  const url = new URL(`http://${typed}`);
  // Ports such as 8443 mean TLS by custom. One such as 39443 was picked by the system, and means nothing.
  const isTlsPort = /^\d?443$/.test(url.port);
  const isPlain = (isLoopback(url) || isPrivate(url.hostname)) && !isTlsPort;
  return `${isPlain ? "http" : "https"}://${typed}`;
}
