import type { DialectId } from "../dialects/index.ts";
import type { PresetName } from "./presets.ts";

export const authSchemes = ["bearer", "x-api-key", "x-goog-api-key", "api-key", "sigv4"] as const;

/** A provider as providers.yaml has it. Spelled out, so that the library's types do not drag in zod's. */
export interface ProviderEntry {
  /** Ids, or patterns over the endpoint's list. */
  models: string | string[];
  /** Behind a router: `all`, or the hosts to probe. */
  hosts?: string | string[];
  preset?: PresetName;
  dialect?: DialectId;
  baseUrl?: string;
  apiKeyEnv?: string | string[];
  auth?: (typeof authSchemes)[number];
  headers?: Record<string, string>;
  body?: Record<string, unknown>;
  failoverTo?: string | string[];
  /** Outcomes by probe or defect. Under a model's id, they hold for that model alone. */
  expect?: Record<string, string | string[] | Record<string, string | string[]>>;
  concurrency?: number;
  requestsPerMinute?: number;
  /** In seconds. */
  timeout?: number;
}
