import { type DialectId, dialectIds, dialects } from "../../dialects/index.ts";
import { isObject, type Json, type JsonObject } from "../../json.ts";

export const historyFields = [...new Set(dialectIds.map((id) => dialects[id].requests.historyField))];

/** Of dialects that count as many marks, the first in the index reads the body. */
function best(candidates: DialectId[], bodyFor: (id: DialectId) => JsonObject): DialectId | undefined {
  const marks = candidates.map((id) => dialects[id].requests.recognise(bodyFor(id)));
  return candidates[marks.indexOf(Math.max(...marks))];
}

export function hasHistoryOf(id: DialectId, body: JsonObject): boolean {
  const { historyField, recognise } = dialects[id].requests;
  const history = body[historyField];
  if (Array.isArray(history)) return true;
  // A prompt may stand for the history, or the server may hold it all.
  if (historyField === "input") return typeof history === "string" || Boolean(body.previous_response_id);
  return isObject(history) && recognise(body) > 0;
}

export const dialectOfBody = (body: JsonObject): DialectId | undefined =>
  best(
    dialectIds.filter((id) => hasHistoryOf(id, body)),
    () => body,
  );

export const dialectOfList = (history: Json[]): DialectId | undefined =>
  best(dialectIds, (id) => ({ [dialects[id].requests.historyField]: history }));
