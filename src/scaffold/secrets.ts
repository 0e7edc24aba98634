import { type Preset, presets } from "../config/presets.ts";
import type { ProviderEntry } from "../config/schema.ts";

const awsCredentials = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];

/** The environment variables that these providers read, which a workflow has to pass on by name. */
export function secretsOf(providers: Record<string, ProviderEntry>): string[] {
  const names = Object.entries(providers).flatMap(([name, entry]) => {
    const preset = (presets as Record<string, Preset | undefined>)[entry.preset ?? name];
    const keys = [entry.apiKeyEnv ?? preset?.apiKeyEnv ?? []].flat().map(String);
    const templates = JSON.stringify([entry.baseUrl ?? preset?.baseUrls, entry.headers]);
    const references = [...templates.matchAll(/\$\{(\w+)/g)].flatMap(([, variable]) => variable ?? []);
    return [...keys, ...references, ...(preset?.sigv4 || entry.auth === "sigv4" ? awsCredentials : [])];
  });
  return [...new Set(names)];
}
