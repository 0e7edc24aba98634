import { type DialectId, dialectAt } from "../dialects/index.ts";
import { Mistake } from "./mistake.ts";
import { expand, splitOutsideVariables } from "./variables.ts";

/** Takes a base URL as people type it, and the dialect from an endpoint path that was pasted on. */
export function readBaseUrl(typed: string): { baseUrl: string; dialect?: DialectId } {
  const refuse = (cause: string) => new Mistake(["baseUrl"], cause);
  const [address = "", query = ""] = splitOutsideVariables(splitOutsideVariables(typed, "#")[0] ?? "", "?");
  if (!address.startsWith("${")) {
    if (!/^https?:\/\//i.test(address)) throw refuse("must start with http:// or https://.");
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

/** Whether `url` is at the preset's scheme, host and port. A variable in the preset's host stands for one label. */
export function sameHost(presetUrl: string, url: string): boolean {
  const origin = (address: string) => /^(https?:\/\/)?[^/?]+/i.exec(address)?.[0] ?? "";
  if (origin(presetUrl) === origin(url)) return true;
  const pattern = expand(origin(presetUrl).replaceAll(".", "\\."), () => "[a-z0-9-]+");
  return new RegExp(`^${pattern}$`, "i").test(origin(url));
}

export function isLoopback(url: string | URL): boolean {
  return /^(127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:7f[\da-f:]+\]|(.+\.)?localhost\.?)$/.test(new URL(url).hostname);
}

/** Adds an endpoint's path, and keeps a query, such as Azure's api-version, at the end. */
export function withPath(baseUrl: string, path: string): string {
  const [base = "", query] = splitOutsideVariables(baseUrl, "?");
  return base.replace(/\/+$/, "") + path + (query ? (path.includes("?") ? "&" : "?") + query : "");
}
