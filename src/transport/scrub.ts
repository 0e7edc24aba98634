export { publicModel } from "../secrets/accounts.ts";
export { type Scrub, scrubAll, scrubber } from "../secrets/scrub.ts";
