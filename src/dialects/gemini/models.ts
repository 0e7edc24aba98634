import { object, objects, string } from "../../json.ts";
import type { ModelList } from "../dialect.ts";

export const models: ModelList = {
  path: (cursor) => `/models${cursor ? `?pageToken=${encodeURIComponent(cursor)}` : ""}`,
  read(body) {
    const page = object(body);
    if (!Array.isArray(page.models)) return undefined;
    const generating = objects(page.models).filter(
      ({ supportedGenerationMethods: methods }) => !Array.isArray(methods) || methods.includes("generateContent"),
    );
    return {
      ids: generating.flatMap(({ name }) => string(name)?.replace(/^models\//, "") ?? []),
      next: string(page.nextPageToken) || undefined,
    };
  },
};
