// Every small change to a reply: to one field, to one event, or to all its indexes.

const indexKeys = ["index", "output_index", "contentBlockIndex"];

function* places(value, path = []) {
  if (typeof value !== "object" || value === null) return;
  for (const [key, member] of Object.entries(value)) {
    yield [[...path, key], member];
    yield* places(member, [...path, key]);
  }
}

function changesOf(value) {
  const changes = { removed: undefined, null: null };
  if (typeof value === "number") return { ...changes, raised: value + 1, "as text": String(value) };
  if (typeof value === "string") return { ...changes, "as an object": { value } };
  return { ...changes, "as text": JSON.stringify(value) };
}

function withValue(events, at, path, value) {
  const copy = structuredClone(events);
  const holder = path.slice(0, -1).reduce((parent, key) => parent[key], copy[at].data);
  if (Array.isArray(holder) && value === undefined) holder.splice(Number(path.at(-1)), 1);
  else holder[path.at(-1)] = value;
  return copy;
}

const withIndexes = (events, change) =>
  JSON.parse(
    JSON.stringify(events, function (key, value) {
      // A choice's or candidate's own index is no block's.
      const isChoice = "finish_reason" in this || "content" in this;
      return indexKeys.includes(key) && !isChoice ? change(value) : value;
    }),
  );

/** Each is `[name, events]`. */
export function* mutations(events, streamed) {
  for (const [at, { name, data }] of events.entries()) {
    const label = `${name ?? "event"} ${at}`;
    for (const [path, value] of places(data)) {
      for (const [how, changed] of Object.entries(changesOf(value)))
        yield [`${label}: ${path.join(".")} ${how}`, withValue(events, at, path, changed)];
      if (value?.constructor === Object)
        yield [`${label}: ${path.join(".")} extended`, withValue(events, at, [...path, "x_vendor"], { tier: 1 })];
    }
    if (!streamed) continue;
    yield [`${label} dropped`, events.toSpliced(at, 1)];
    yield [`${label} repeated`, events.toSpliced(at, 0, events[at])];
    if (name) yield [`${label} unnamed`, events.with(at, { data })];
    if (at > 0) yield [`${label} early`, events.toSpliced(at - 1, 2, events[at], events[at - 1])];
    if (at % 4 !== 1) continue;
    yield [`ping before ${label}`, events.toSpliced(at, 0, { name: "ping", data: { type: "ping" } })];
    yield [`[DONE] before ${label}`, events.toSpliced(at, 0, { data: "[DONE]" })];
  }
  if (!streamed) return;
  yield ["[DONE] added", [...events, { data: "[DONE]" }]];
  yield ["all indexes raised", withIndexes(events, (index) => index + 1)];
  yield ["all indexes doubled", withIndexes(events, (index) => index * 2)];
  yield ["all indexes 0", withIndexes(events, () => 0)];
  yield ["all indexes removed", withIndexes(events, () => undefined)];
}
