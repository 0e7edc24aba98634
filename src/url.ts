import { splitOutsideVariables } from "./variables.ts";

export function isLoopback(url: string | URL): boolean {
  return /^(127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:7f[\da-f:]+\]|(.+\.)?localhost\.?)$/.test(new URL(url).hostname);
}

/** Adds an endpoint's path, and keeps a query, such as Azure's api-version, at the end. */
export function withPath(baseUrl: string, path: string): string {
  const [base = "", query] = splitOutsideVariables(baseUrl, "?");
  return base.replace(/\/+$/, "") + path + (query ? (path.includes("?") ? "&" : "?") + query : "");
}
