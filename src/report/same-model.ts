// Hosts spell one model in many ways: google/gemma-4-31B-it, google.gemma-4-31b, gemma4:31b.

import type { Run } from "../schema/run.ts";

/** Without the path, Bedrock's region, vendor and version, and a router's price tier. */
const bare = (id: string): string =>
  id
    .replace(/^.*\/(?=.)/, "")
    .replace(/^([a-z-]+\.)+(?=[a-z])/i, "")
    .replace(/-v\d+:\d+$|:(free|nitro|floor)$/, "");

/** Versions, dates, sizes and quantisations stay, since they make another model. */
function spelling(id: string): string {
  const words = bare(id)
    .toLowerCase()
    .match(/\p{L}+|\d+/gu) ?? [id];
  return words.filter((word, at) => at === 0 || (word !== "it" && word !== "instruct")).join("-");
}

/** Gives, for a model id, the key that it shares with the model's other ids, and a name for the model. */
export function modelNamer(sameModel: Run["sameModel"] = {}): (id: string) => { key: string; name: string } {
  const listed = Object.entries(sameModel).flatMap(([name, ids]) => [name, ...ids].map((id) => ({ id, name })));
  const byId = new Map(listed.map(({ id, name }) => [id, name]));
  const bySpelling = new Map(listed.map(({ id, name }) => [spelling(id), name]));
  return (id) => {
    const name = byId.get(id) ?? bySpelling.get(spelling(id));
    return name === undefined ? { key: spelling(id), name: bare(id) } : { key: `named ${name}`, name };
  };
}
