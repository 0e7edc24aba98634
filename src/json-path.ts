import { isObject, type Json } from "./json.ts";

/** A place in a JSON value. Extend one with `concat`: a spread reserves spare room, which adds up over a long history. */
export type JsonPath = readonly (string | number)[];

export function pathText(path: JsonPath): string {
  return path.map((step, at) => (typeof step === "number" ? `[${step}]` : at > 0 ? `.${step}` : step)).join("");
}

export function valueAt(root: Json, path: JsonPath): Json {
  return path.reduce<Json>((value, step) => {
    if (typeof step === "number") return Array.isArray(value) ? value[step] : undefined;
    return isObject(value) ? value[step] : undefined;
  }, root);
}
