import { type Json, number, object, objects, string } from "../../../json.ts";
import { type ProviderError, readError } from "../errors/read.ts";

export interface HarRequest {
  /** Counted from 1, among all the file's entries. */
  entry: number;
  url: string;
  text: string;
  error(): ProviderError | undefined;
}

export const isHar = (value: Json): boolean => Array.isArray(object(object(value).log).entries);

/** The entries of an HTTP archive that sent a body. */
export function* harRequests(har: Json): Generator<HarRequest> {
  for (const [index, { request, response }] of objects(object(object(har).log).entries).entries()) {
    const text = textOf(object(request).postData);
    const status = number(object(response).status) ?? 0;
    const error = () => (status >= 400 ? readError(textOf(object(response).content), status) : undefined);
    if (text) yield { entry: index + 1, url: string(object(request).url) ?? "", text, error };
  }
}

function textOf(content: Json): string {
  const text = string(object(content).text) ?? "";
  return object(content).encoding === "base64" ? Buffer.from(text, "base64").toString() : text;
}
