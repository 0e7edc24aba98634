import { object, objects, string } from "../../json.ts";
import type { ModelList } from "../dialect.ts";

/** Together lists every kind of model, and says which each is. */
const notForChat = ["embedding", "rerank", "image", "audio", "transcribe", "video", "moderation"];

export const models: ModelList = {
  path: (cursor) => `/models${cursor ? `?after=${encodeURIComponent(cursor)}` : ""}`,
  read(body) {
    const { data = body, has_more, last_id } = object(body);
    if (!Array.isArray(data)) return undefined;
    const entries = objects(data);
    return {
      ids: entries.flatMap(({ id, type }) => (notForChat.includes(string(type) ?? "") ? [] : (string(id) ?? []))),
      next: has_more === true ? string(last_id ?? entries.at(-1)?.id) : undefined,
    };
  },
};
