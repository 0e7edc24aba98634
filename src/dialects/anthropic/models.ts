import type { ModelList } from "../dialect.ts";
import { models as openaiModels } from "../openai-chat/models.ts";

export const models: ModelList = {
  path: (cursor) => `/models${cursor ? `?after_id=${encodeURIComponent(cursor)}` : ""}`,
  read: openaiModels.read,
};
