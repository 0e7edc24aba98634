import { isObject, type Json, type JsonObject, objects, string } from "../../json.ts";
import { asList, joinText } from "../common.ts";

// A message's content is a string or a list of parts, and gateways keep copies of it in fields of their own.

const isText = ({ type }: JsonObject): boolean => type === "text";
const textPart = (text: string): JsonObject => ({ type: "text", text });

export const textContent = (text: string | string[] | null): Json => (Array.isArray(text) ? text.map(textPart) : text);

export const textIn = (content: Json): string => string(content) ?? joinText(objects(content).filter(isText));

/** Mistral's reasoning comes as `thinking` parts, each with text parts of its own. */
export function thinkingIn(content: Json): string {
  return objects(content)
    .map(({ thinking }) => textIn(thinking))
    .join("");
}

/** Replaces the text, and every copy of it, since a gateway may prefer its copy on replay. */
export function withText(message: JsonObject, text: string | string[] | null): JsonObject {
  const old = textIn(message.content);
  const replaceParts = (parts: Json) => [
    ...objects(parts).filter((part) => !isText(part)),
    ...asList(text).map(textPart),
  ];
  const update = (key: string, value: Json): Json => {
    if (key === "tool_calls") return value;
    if (isObject(value)) return updateAll(value);
    if (!Array.isArray(value)) return old && value === old && key !== "role" ? asList(text).join("") : value;
    const isCopy = /^(content_\w+|parts)$/.test(key) || (old !== "" && textIn(value) === old);
    return isCopy ? replaceParts(value) : value;
  };
  const updateAll = (holder: JsonObject): JsonObject =>
    Object.fromEntries(Object.entries(holder).map(([key, value]) => [key, update(key, value)]));
  const keepsParts = Boolean(text) && !objects(message.content).every(isText);
  return { ...updateAll(message), content: keepsParts ? replaceParts(message.content) : textContent(text) };
}
