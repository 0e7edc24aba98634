import type { DialectId } from "../dialects/index.ts";
import { type Provider, resolveProvider } from "./provider.ts";

/** Bedrock's Mantle serves each model under just one of these. */
const siblingPaths: [DialectId, string][] = [
  ["openai-chat", "/openai/v1"],
  ["openai-chat", "/v1"],
  ["openai-responses", "/openai/v1"],
  ["openai-responses", "/v1"],
  ["anthropic", "/anthropic/v1"],
];

/**
 * Where else on the same host to try, when an endpoint `said` that it serves the model elsewhere.
 * A dialect that the user chose is what they want tested, so it is kept.
 */
export function otherRoutes({ name, entry, dialect, baseUrl }: Provider, said: string): Provider[] {
  const [, origin] = /^(https?:\/\/[^/]+)(\/openai|\/anthropic)?\/v1$/.exec(baseUrl) ?? [];
  const routes: [DialectId, string][] = [];
  if (/\/responses\b|responses (api|endpoint)/i.test(said) && dialect === "openai-chat") {
    routes.push(["openai-responses", baseUrl]);
  } else if (/\broute\b/i.test(said) && origin) {
    routes.push(...siblingPaths.map(([id, path]): [DialectId, string] => [id, origin + path]));
  }
  const isChosen = entry.dialect !== undefined || /\/(completions|responses|messages)\b/.test(entry.baseUrl ?? "");
  return routes
    .filter(([id, url]) => (id === dialect ? url !== baseUrl : !isChosen))
    .map(([id, url]) => resolveProvider(name, { ...entry, dialect: id, baseUrl: url }));
}
