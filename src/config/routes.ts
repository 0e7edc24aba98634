import type { DialectId } from "../dialects/index.ts";
import { withPath } from "../url.ts";
import { sameHost } from "./base-url.ts";
import { type Preset, presets } from "./presets.ts";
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
export function otherRoutes(provider: Provider, said: string): Provider[] {
  const { entry, dialect, baseUrl } = provider;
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
    .map(([id, url]) => moved(provider, id, url));
}

/** The same server under its version path, if the base URL was typed without one. */
export function versionedRoute(provider: Provider): Provider | undefined {
  const url = withVersionPath(provider.baseUrl, provider.dialect);
  return url === undefined ? undefined : moved(provider, provider.dialect, url);
}

/** Where the API most likely is on the same server, if `baseUrl` has no version path. */
function withVersionPath(baseUrl: string, dialect: DialectId): string | undefined {
  const [, origin, path = "", query = ""] = /^(https?:\/\/[^/?]+)([^?]*)(.*)$/is.exec(baseUrl) ?? [];
  if (!origin || /\/v\d/.test(path) || dialect === "bedrock-converse") return undefined;
  const known = Object.values<Preset>(presets)
    .flatMap(({ baseUrls }) => baseUrls[dialect] ?? [])
    .find((url) => path === "" && url.startsWith("http") && sameHost(url, origin));
  const knownPath = known?.replace(/^https?:\/\/[^/]+/, "");
  if (knownPath) return origin + knownPath + query;
  return withPath(baseUrl, dialect.startsWith("gemini") ? "/v1beta" : "/v1");
}

function moved(provider: Provider, dialect: DialectId, baseUrl: string): Provider {
  const { name, entry, models, host, insistOnOptions, timeoutMs, concurrency } = provider;
  const route = resolveProvider(name, { ...entry, dialect, baseUrl });
  return { ...route, models, host, insistOnOptions, timeoutMs, concurrency };
}
