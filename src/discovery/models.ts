import { dialects } from "../dialects/index.ts";
import { isPattern } from "../pattern.ts";
import { Failure } from "../transport/failure.ts";
import { type Listed, lookUp } from "./lookup.ts";

const maxPages = 200;

/** The ids of the models that an endpoint serves, from all pages of its list. Throws `Failure`. */
export async function listModels(listed: Listed): Promise<string[]> {
  const { id, models } = dialects[listed.provider.dialect];
  if (!models) throw new Failure("endpoint-unsupported", `${id} has no list of models. Name each model in full.`);
  const ids: string[] = [];
  const cursors = new Set<string | undefined>();
  for (let cursor: string | undefined; !cursors.has(cursor) && cursors.size < maxPages; ) {
    cursors.add(cursor);
    const page = await lookUp(listed, { path: models.path(cursor), what: "The models" }, models.read);
    for (const each of page.ids) ids.push(each);
    // LiteLLM lists its wildcard routes, such as openai/*, among the models.
    if (!page.next) return [...new Set(ids)].filter((each) => each.trim() && !isPattern(each));
    cursor = page.next;
  }
  throw new Failure("bad-response", "The models cannot be listed: the pages of the list do not end.");
}
