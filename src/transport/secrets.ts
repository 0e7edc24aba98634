import { publicHeader } from "../secrets/public-entry.ts";

export { secretsOf } from "../secrets/provider-secrets.ts";
export const shown = (name: string, template: string): string => publicHeader("", name, template);
