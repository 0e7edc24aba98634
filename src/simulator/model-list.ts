import type { Received } from "./respond.ts";

interface Form {
  entry(id: string): object;
  list(entries: object[], ids: string[]): object;
}

const openAi: Form = {
  entry: (id) => ({ id, object: "model", created: 0, owned_by: "canary" }),
  list: (data) => ({ object: "list", data }),
};

const anthropic: Form = {
  entry: (id) => ({ type: "model", id, display_name: id, created_at: "2026-01-01T00:00:00Z" }),
  list: (data, ids) => ({ data, has_more: false, first_id: ids[0], last_id: ids.at(-1) }),
};

const google: Form = {
  entry: (id) => ({
    name: `models/${id}`,
    displayName: id,
    inputTokenLimit: 1_048_576,
    outputTokenLimit: 65_536,
    supportedGenerationMethods: ["generateContent", "countTokens"],
  }),
  list: (models) => ({ models }),
};

/** The answer to a request for the model list or for one model, in the form of the vendor that the client asks. */
export function lookUpModels({ path, headers, query }: Received, ids: string[]): object | undefined {
  const [asked, id] = /\/models(?:\/(.{1,300}))?$/.exec(path) ?? [];
  if (!asked || path.endsWith("/endpoints")) return undefined;
  const asksGoogle = headers["x-goog-api-key"] || query.has("key") || /\/v1(?:alpha|beta)\/models/.test(path);
  const form = headers["anthropic-version"] ? anthropic : asksGoogle ? google : openAi;
  return id ? form.entry(decodeURIComponent(id)) : form.list(ids.map(form.entry), ids);
}
