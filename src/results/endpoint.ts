import { createHash } from "node:crypto";

/** Stands for a URL's host name. It is so short that countless names share it, so it gives no private one away. */
export const endpointId = (url: string): string =>
  createHash("sha256").update(new URL(url).hostname.replace(/\.$/, "")).digest("hex").slice(0, 4);
